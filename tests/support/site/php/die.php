<?php
// Kills PHP at one of the queries that it makes while qwsync writes. The file `die-at` says which.

add_filter('query', function ($sql) {
    static $count = 0;
    if (isset($GLOBALS['qwsync_connection']) && ++$count === (int) file_get_contents(ABSPATH . 'die-at')) {
        posix_kill(getmypid(), 9);
    }
    return $sql;
});
