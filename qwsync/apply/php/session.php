<?php
// The lock, the transactions and the checks that every write of a call shares.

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

/** Runs one task's writes, and undoes them if they throw. */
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

/** Means that someone else has changed what a task rests on, so that it is not carried out. */
class QwsyncEdited extends RuntimeException
{
}

function qwsync_checked($result)
{
    if (is_wp_error($result)) {
        throw new RuntimeException("WordPress refused: {$result->get_error_message()}");
    }
    if ($result === false || $result === null) {
        throw new RuntimeException('WordPress or a plugin refused');
    }
    return $result;
}

/** Runs an action with some filters, by hook, which come before any plugin's. */
function qwsync_with_filters(array $filters, callable $action)
{
    foreach ($filters as $hook => $filter) {
        add_filter($hook, $filter, PHP_INT_MIN, 3);
    }
    try {
        return $action();
    } finally {
        foreach ($filters as $hook => $filter) {
            remove_filter($hook, $filter, PHP_INT_MIN);
        }
    }
}

function qwsync_store_text_exactly(): void
{
    kses_remove_filters();
    foreach (['title', 'content', 'excerpt', 'content_filtered'] as $column) {
        remove_all_filters("{$column}_save_pre");
    }
    remove_all_filters('pre_term_name');
    remove_all_filters('pre_term_description');
}

/** Narrow tables drop or rewrite what they can't hold, and report no error. */
function qwsync_require_storable(string $table, string $column, string $text): void
{
    static $connection = null;
    $connection = $connection ?? qwsync_rows('SELECT @@character_set_connection')[0][0];
    $charset = $GLOBALS['wpdb']->get_col_charset($table, $column);
    if (!is_string($charset) || [$charset, $connection] === ['utf8mb4', 'utf8mb4'] || !preg_match('/[\x80-\xFF]/', $text)) {
        return;
    }
    $sent = "CONVERT(x'" . bin2hex($text) . "' USING $connection)";
    [[$kept]] = qwsync_rows("SELECT CAST(CONVERT(CONVERT($sent USING $charset) USING $connection) AS BINARY)");
    if ($kept !== $text) {
        throw new RuntimeException("it has characters that $table ($charset) can't store");
    }
}
