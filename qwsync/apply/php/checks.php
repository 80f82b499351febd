<?php
// What is checked under the lock. reading.py computes the same census and seals.

/** Means that someone else has changed a question, which is therefore not written. */
class QwsyncEdited extends RuntimeException
{
}

function qwsync_require_plugin(): void
{
    if (!post_type_exists('qw_question') || !taxonomy_exists('qw_subject') || !taxonomy_exists('qw_difficulty')) {
        qwsync_fail('the QuizWizz plugin is not active. Activate it, and take any --skip-plugins out of the command.');
    }
}

/** Changes when a question appears or disappears. */
function qwsync_census(): string
{
    global $wpdb;
    [[$count, $sum]] = qwsync_rows(
        "SELECT COUNT(*), COALESCE(SUM(ID), 0) FROM $wpdb->posts
        WHERE post_type = 'qw_question' AND post_status <> 'auto-draft'"
    );
    return "$count:$sum";
}

/** Locks a question's rows until the next commit, and throws unless they are as they were read. */
function qwsync_require_unchanged(int $id, string $seal, array $meta_keys): void
{
    global $wpdb;
    $columns = implode(', ', array_map('qwsync_as_read', ['post_status', 'post_title', 'post_content', 'guid']));
    $values = qwsync_rows("SELECT $columns FROM $wpdb->posts WHERE ID = $id FOR UPDATE")[0] ?? [];
    $meta = qwsync_rows(
        'SELECT meta_key, ' . qwsync_as_read('meta_value')
        . " FROM $wpdb->postmeta WHERE post_id = $id ORDER BY meta_id FOR UPDATE"
    );
    $first = array_column(array_reverse($meta), 1, 0);
    foreach ($meta_keys as $key) {
        $values[] = $first[$key] ?? '';
    }
    $links = qwsync_rows("SELECT term_taxonomy_id FROM $wpdb->term_relationships WHERE object_id = $id FOR UPDATE");
    $ours = array_intersect_key(array_flip(array_column($links, 0)), qwsync_terms()['by_taxonomy_id']);
    ksort($ours);
    if (hash('sha256', implode("\xFF", array_merge($values, array_keys($ours)))) !== $seal) {
        throw new QwsyncEdited('it was edited on the site during this run');
    }
    clean_post_cache($id); // A save writes back every column, so none may come from a cache.
}

/** The bytes that a read gets, whatever the site's character set. */
function qwsync_as_read(string $column): string
{
    return "CAST(CONVERT($column USING utf8mb4) AS BINARY)";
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
