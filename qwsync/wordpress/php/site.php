<?php
// Boots WordPress, chooses the site, and queries its database.

const QWSYNC_NO_SUCH_TABLE = 1146;
const QWSYNC_CONNECTION_LOST = [1053, 1927, 2006, 2013];

/** On a network, boots the site whose table prefix is the payload's `prefix`. */
function qwsync_boot(): void
{
    // The first hook after connecting. WordPress would blame the connection for a missing table.
    WP_CLI::add_wp_hook('enable_loading_object_cache_dropin', function ($enabled) {
        global $wpdb;
        if ($wpdb->dbh instanceof mysqli && $wpdb->options) {
            qwsync_query('SELECT 1 FROM ' . qwsync_name($wpdb->options) . ' LIMIT 0');
        }
        if ($wpdb->dbh instanceof mysqli && is_multisite() && $GLOBALS['qwsync_prefix']) {
            qwsync_choose_site($GLOBALS['qwsync_prefix']);
        }
        return $enabled;
    });
    WP_CLI::get_runner()->load_wordpress();
    if (!$GLOBALS['wpdb']->dbh instanceof mysqli) {
        qwsync_fail('this site does not reach its database through mysqli. Audit a dump of it.');
    }
    qwsync_send('alive');
}

/** Does what --url does. Switching sites after the boot would leave the site's own plugins unloaded. */
function qwsync_choose_site(string $prefix): void
{
    $base = $GLOBALS['wpdb']->base_prefix;
    if (preg_match('/^' . preg_quote($base, '/') . '(?:(\d+)_)?$/', $prefix, $found)) {
        $id = (int) ($found[1] ?? 1);
        $sites = qwsync_rows('SELECT domain, path FROM ' . qwsync_name("{$base}blogs") . " WHERE blog_id = $id");
        if ($sites) {
            WP_CLI::set_url(implode('', $sites[0]));
        }
    }
}

/** Whether the boot entered the site with this table prefix. */
function qwsync_enter_site(string $prefix): bool
{
    return $prefix === $GLOBALS['wpdb']->prefix;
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
