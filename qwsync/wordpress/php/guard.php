<?php
// Keeps WordPress and its plugins from writing, which they do on an ordinary boot.

/** Call this before WordPress boots. */
function qwsync_forbid_writes(): void
{
    // An emptied query causes no error. The read-only session also stops writes that go around $wpdb.
    WP_CLI::add_wp_hook('query', function ($sql) {
        qwsync_make_session_read_only();
        return qwsync_only_reads((string) $sql) ? $sql : '';
    }, PHP_INT_MAX);

    // This runs whenever $wpdb connects, so also after a lost connection.
    WP_CLI::add_wp_hook('incompatible_sql_modes', function ($modes) {
        qwsync_make_session_read_only();
        return $modes;
    });

    // A shared object cache would keep the values whose writes were dropped.
    WP_CLI::add_wp_hook('enable_loading_object_cache_dropin', function () {
        qwsync_make_session_read_only();
        return false;
    }, PHP_INT_MAX);

    // Cron, and any other request to the site, would run in a process that has no guard.
    WP_CLI::add_wp_hook('init', function () {
        remove_action('init', 'wp_cron');
    }, PHP_INT_MIN);
    WP_CLI::add_wp_hook('pre_http_request', function () {
        return new WP_Error('qwsync_read_only', 'No request is sent during an audit.');
    }, PHP_INT_MAX);
    WP_CLI::add_wp_hook('pre_wp_mail', '__return_false', PHP_INT_MAX);
}

function qwsync_only_reads(string $sql): bool
{
    $sql = preg_replace('~^(?:[\s(]+|/\*(?!M?!).*?\*/|(?:--\s|#)[^\n]*)+~s', '', $sql) ?? '';
    if (preg_match('/^SET\b/i', $sql)) {
        return !preg_match('/\b(GLOBAL|PERSIST|PASSWORD|STATEMENT|TRANSACTION|autocommit)\b|_read_only/i', $sql);
    }
    return preg_match('/^(SELECT|WITH|SHOW|DESC|DESCRIBE|EXPLAIN)\b/i', $sql)
        && !preg_match('/\bINTO\s+(OUT|DUMP)FILE\b/i', $sql);
}

function qwsync_make_session_read_only(): void
{
    static $guarded = null;
    $connection = $GLOBALS['wpdb']->dbh ?? null;
    if ($connection instanceof mysqli && $connection !== $guarded) {
        qwsync_query('SET SESSION TRANSACTION READ ONLY');
        $guarded = $connection;
    }
}
