<?php
// Tells whether trashing a post keeps it. Writes nothing.

qwsync_forbid_writes();
qwsync_boot();
qwsync_send('has_trash', (bool) EMPTY_TRASH_DAYS);
qwsync_close();
