<?php
// Reads a whole bench in one consistent snapshot, for bench/wpcli.py.

qwsync_forbid_writes();
qwsync_boot();

$prefix = $payload['prefix'] ?? $GLOBALS['wpdb']->prefix;
$is_served = qwsync_enter_site($prefix);

array_map('qwsync_query', $payload['begin_snapshot']);
$connection = $GLOBALS['wpdb']->dbh;
qwsync_send_tables($payload, $prefix);

if ($is_served) {
    qwsync_recount();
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
