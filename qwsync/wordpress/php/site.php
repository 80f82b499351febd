<?php
// Boots WordPress, chooses the site, and queries its database.

const QWSYNC_NO_SUCH_TABLE = 1146;
const QWSYNC_CONNECTION_LOST = [1053, 1927, 2006, 2013];

function qwsync_boot(): void
{
    // The first hook after connecting. WordPress would blame the connection for a missing table.
    WP_CLI::add_wp_hook('enable_loading_object_cache_dropin', function ($enabled) {
        global $wpdb;
        if ($wpdb->dbh instanceof mysqli && $wpdb->options) {
            qwsync_query('SELECT 1 FROM ' . qwsync_name($wpdb->options) . ' LIMIT 0');
        }
        return $enabled;
    });
    WP_CLI::get_runner()->load_wordpress();
    if (!$GLOBALS['wpdb']->dbh instanceof mysqli) {
        qwsync_fail('this site does not reach its database through mysqli. Audit a dump of it.');
    }
    qwsync_send('alive');
}

/** Makes WordPress serve the site with this table prefix. False if it has no such site. */
function qwsync_enter_site(string $prefix): bool
{
    global $wpdb;
    $pattern = '/^' . preg_quote($wpdb->base_prefix, '/') . '(?:(\d+)_)?$/';
    if ($prefix !== $wpdb->prefix && is_multisite() && preg_match($pattern, $prefix, $found)) {
        $id = (int) ($found[1] ?? 1);
        if (get_site($id)) {
            switch_to_blog($id);
        }
    }
    return $prefix === $wpdb->prefix;
}

/** Unlike $wpdb, this never reconnects, and never gives no rows for a query that failed. */
function qwsync_query(string $sql, int $mode = MYSQLI_STORE_RESULT)
{
    mysqli_report(MYSQLI_REPORT_OFF);
    $result = $GLOBALS['wpdb']->dbh->query($sql, $mode);
    qwsync_check_database();
    return $result;
}

function qwsync_check_database(): void
{
    $database = $GLOBALS['wpdb']->dbh;
    if (in_array($database->errno, QWSYNC_CONNECTION_LOST, true)) {
        qwsync_fail("the connection to the database was lost: $database->error. Try again.");
    }
    if ($database->errno === QWSYNC_NO_SUCH_TABLE) {
        qwsync_fail("$database->error. Check DB_NAME and \$table_prefix in wp-config.php, or restore the table.");
    }
    if ($database->errno) {
        qwsync_fail("the database answered: $database->error (error $database->errno).");
    }
}

function qwsync_rows(string $sql): array
{
    $result = qwsync_query($sql);
    $rows = [];
    while ($row = $result->fetch_row()) {
        $rows[] = $row;
    }
    return $rows;
}

function qwsync_name(string $name): string
{
    return '`' . str_replace('`', '``', $name) . '`';
}

function qwsync_list(array $values): string
{
    $escaped = array_map([$GLOBALS['wpdb']->dbh, 'real_escape_string'], $values);
    return "('" . implode("', '", $escaped) . "')";
}
