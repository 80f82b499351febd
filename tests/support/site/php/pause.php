<?php
// Counts queries over all of a site's PHP processes, and holds still at the one named in `pause`.
// The file `paused` then says which process and connection wait, until it is deleted.

add_filter('query', function ($sql) {
    static $counter = null, $moment = null;
    $counter ??= fopen(ABSPATH . 'queries', 'a');
    $moment ??= is_file(ABSPATH . 'pause') ? (int) file_get_contents(ABSPATH . 'pause') : 0;
    fwrite($counter, '.');
    if (fstat($counter)['size'] === $moment) {
        file_put_contents(ABSPATH . 'pausing', getmypid() . ' ' . $GLOBALS['wpdb']->dbh->thread_id);
        rename(ABSPATH . 'pausing', ABSPATH . 'paused');
        for ($waited = 0; $waited < 12000 && is_file(ABSPATH . 'paused'); $waited++) {
            usleep(10000);
            clearstatcache();
        }
    }
    return $sql;
});
