<?php
// The lock and the transactions of a call that writes.

const QWSYNC_TRANSACTION_BROKEN = [1020, 1205, 1213]; // A write conflict, a lock's timeout, a deadlock.

/** Call this before WordPress boots, so that it runs before any plugin's shutdown code. */
function qwsync_roll_back_on_exit(): void
{
    register_shutdown_function(function () {
        if (isset($GLOBALS['qwsync_connection'])) {
            try {
                @$GLOBALS['qwsync_connection']->query('ROLLBACK');
            } catch (Throwable $closed) {
                // The server has done it.
            }
        }
    });
}

/** Lock names are server-wide, and at most 64 characters long. */
function qwsync_lock_name(): string
{
    return "CONCAT('qwsync:', MD5(CONCAT(DATABASE(), '.', " . qwsync_list([$GLOBALS['wpdb']->prefix]) . ')))';
}

/** The lock lasts as long as the connection. Returns whether another run held it first. */
function qwsync_take_lock(float $patience): bool
{
    $deadline = microtime(true) + $patience;
    $wait = 0;
    while (qwsync_rows('SELECT GET_LOCK(' . qwsync_lock_name() . ", $wait)")[0][0] !== '1') {
        if (microtime(true) > $deadline) {
            qwsync_fail('another apply or rollback is writing to this site. Try again when it has ended.');
        }
        qwsync_send('alive');
        $wait = min(1, $patience / 2);
    }
    return $wait > 0;
}

function qwsync_begin_writing(): void
{
    $GLOBALS['qwsync_connection'] = $GLOBALS['wpdb']->dbh;
    // $wpdb would reconnect silently, and go on writing with no lock and no transaction.
    $GLOBALS['wpdb']->reconnect_retries = 0;
    add_filter('query', function ($sql) {
        qwsync_check_transaction();
        return $sql;
    });
    // Other requests must not find in a shared cache what is not yet committed.
    wp_suspend_cache_addition((bool) wp_using_ext_object_cache());
    // Unlike START TRANSACTION, this outlasts a plugin's own COMMIT.
    qwsync_query('SET autocommit = 0');
}

function qwsync_end_writing(): void
{
    qwsync_query('SET autocommit = 1');
    wp_suspend_cache_addition(false);
}

/** After a deadlock the server has undone the batch, and WordPress would carry on regardless. */
function qwsync_check_transaction(): void
{
    $database = $GLOBALS['wpdb']->dbh;
    if ($database !== $GLOBALS['qwsync_connection']) {
        qwsync_fail('the connection to the database was lost or replaced.');
    }
    if (in_array($database->errno, [...QWSYNC_TRANSACTION_BROKEN, ...QWSYNC_CONNECTION_LOST], true)) {
        qwsync_check_database();
    }
}

function qwsync_commit(): void
{
    qwsync_check_transaction();
    if (qwsync_rows('SELECT IS_USED_LOCK(' . qwsync_lock_name() . ') = CONNECTION_ID()')[0][0] !== '1') {
        qwsync_fail('the lock on the site was lost.');
    }
    qwsync_query('COMMIT');
}

/** Runs one question's writes, and undoes them if they throw. */
function qwsync_all_or_nothing(callable $write)
{
    qwsync_query('SAVEPOINT qwsync');
    try {
        return $write();
    } catch (Throwable $error) {
        qwsync_check_transaction();
        // This fails if a plugin has committed since. The read-back then finds what is left.
        $GLOBALS['wpdb']->dbh->query('ROLLBACK TO SAVEPOINT qwsync');
        qwsync_forget_cached();
        throw $error;
    } finally {
        qwsync_check_transaction();
    }
}

/** Empties this process's own cache, which knows nothing of ROLLBACK and only ever grows. */
function qwsync_forget_cached(): void
{
    if (!wp_using_ext_object_cache()) {
        wp_cache_flush();
    } elseif (function_exists('wp_cache_supports') && wp_cache_supports('flush_runtime')) {
        wp_cache_flush_runtime();
    }
}
