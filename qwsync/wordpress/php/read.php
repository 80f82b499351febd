<?php
// Reads a whole bench in one consistent snapshot, for bench/wpcli.py.
// bench/live.py says which rows are sent, and how they are packed.

const QWSYNC_BLOCK_BYTES = 1 << 18;

qwsync_forbid_writes();
qwsync_boot();

$prefix = $payload['prefix'] ?? $GLOBALS['wpdb']->prefix;
$is_served = qwsync_enter_site($prefix);

array_map('qwsync_query', $payload['begin_snapshot']);
$connection = $GLOBALS['wpdb']->dbh;
// First, since without transactions only what is read later can be compared with it.
if ($is_served && function_exists('qwsync_extra')) {
    qwsync_send('extra', qwsync_extra());
}
qwsync_send_tables($payload, $prefix);

if ($is_served) {
    qwsync_send('address', (string) get_option('home')); // WP_HOME filters the option.
    if (!$payload['selections']['questions']['post_ids']) {
        qwsync_recount();
    }
    if ($payload['ask_plugin']) {
        qwsync_ask_plugin($payload['ask_plugin']);
    }
} elseif ($payload['ask_plugin']) {
    foreach (['rejected', 'capacities'] as $check) {
        qwsync_send('unanswered', [$check, "this WordPress does not serve the tables with the prefix $prefix"]);
    }
}
if ($GLOBALS['wpdb']->dbh !== $connection) {
    qwsync_fail('the connection to the database was lost, and the snapshot with it. Try again.');
}
qwsync_close();

function qwsync_recount(): void
{
    $query = new WP_Query([
        'post_type' => 'qw_question',
        'post_status' => 'publish',
        'fields' => 'ids',
        'orderby' => 'none',
        'posts_per_page' => 1,
        'suppress_filters' => true,
        'cache_results' => false,
        'lang' => '', // Polylang would count one language only.
    ]);
    if (!$GLOBALS['wpdb']->last_error) {
        qwsync_send('recount', (int) $query->found_posts);
    }
}

function qwsync_send_tables(array $payload, string $prefix): void
{
    $database = $GLOBALS['wpdb']->dbh;
    [[$sites_charset]] = qwsync_rows('SELECT @@character_set_results');
    qwsync_query('SET character_set_results = utf8mb4');

    $catalog = qwsync_rows($payload['catalog_query']);
    qwsync_send('catalog', [
        'prefix' => $prefix,
        'tables' => $catalog,
        'multisite' => is_multisite(),
        'database' => qwsync_rows($payload['database_query'])[0],
    ]);
    foreach ($payload['selections'] as $name => $selection) {
        $table = $prefix . $selection['table'];
        if (!$selection['columns'] && !in_array($table, array_column($catalog, 0), true)) {
            // The catalog also leaves out a table that we may not read.
            mysqli_report(MYSQLI_REPORT_OFF);
            $database->query('SELECT 1 FROM ' . qwsync_name($table) . ' LIMIT 0');
            if ($database->errno === QWSYNC_NO_SUCH_TABLE) {
                continue;
            }
            qwsync_check_database();
        }
        qwsync_send_selection($name, qwsync_name($table), $selection, $prefix);
    }
    qwsync_query('SET character_set_results = ' . ($sites_charset ? "'$sites_charset'" : 'NULL'));
}

function qwsync_send_selection(string $name, string $table, array $selection, string $prefix): void
{
    $expressions = $selection['columns']
        ? array_combine($selection['columns'], array_map('qwsync_name', $selection['columns']))
        : qwsync_all_columns($table);
    $sql = 'SELECT ' . implode(', ', $expressions) . " FROM $table";
    $sql .= $selection['where']
        ? ' WHERE ' . qwsync_name($selection['where']) . qwsync_condition($selection, $prefix)
        : ' WHERE TRUE';
    $present = array_map('strtolower', array_keys($expressions));
    if ($post_column = current(array_intersect($selection['post_column'], $present))) {
        $sql .= ' AND ' . qwsync_name($post_column) . ' IN ' . qwsync_list($selection['post_ids']);
    }
    $block = ['selection' => $name, 'columns' => array_map('strval', array_keys($expressions))];
    $result = qwsync_query($sql, MYSQLI_USE_RESULT);
    do {
        $packed = '';
        $count = 0;
        while (strlen($packed) < QWSYNC_BLOCK_BYTES && ($row = $result->fetch_row())) {
            $packed .= implode("\xFF", $row) . "\xFF";
            $count++;
        }
        qwsync_check_database(); // A lost connection looks like the last row.
        qwsync_send('rows', $block + ['count' => $count, 'packed' => base64_encode($packed)]);
    } while ($row);
    $result->free();
}

function qwsync_condition(array $selection, string $prefix): string
{
    if ($selection['like']) {
        return ' LIKE ' . qwsync_list([$selection['like']]);
    }
    if ($selection['of_posts']) {
        return ' IN (SELECT ID FROM ' . qwsync_name("{$prefix}posts") . ' WHERE post_type IN ' . qwsync_list([$selection['of_posts']]) . ')';
    }
    return ' IN ' . qwsync_list($selection['among']);
}

/** For each column of a table, an expression that gives it as text. */
function qwsync_all_columns(string $table): array
{
    qwsync_query("SELECT * FROM $table LIMIT 0"); // Fails where only some columns may be read.
    $expressions = [];
    foreach (qwsync_rows("SHOW COLUMNS FROM $table") as [$column, $type]) {
        $quoted = qwsync_name($column);
        $expressions[$column] = strpos($type, 'bit') === 0 ? "$quoted + 0" : "CONVERT($quoted USING utf8mb4)";
    }
    return $expressions;
}
