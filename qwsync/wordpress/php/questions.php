<?php
// Decodes published and draft questions into the arrays that the plugin's validator takes.

// From 1,000 values on, MariaDB turns an IN list into a join, which here scans the whole table.
const QWSYNC_BLOCK_QUESTIONS = 500;

/** Yields blocks of questions, each by post ID. */
function qwsync_scanned_questions(bool $json_choices): Generator
{
    global $wpdb;
    $last_id = 0;
    // CONCAT hides the index on type, with which every block would sort all questions anew.
    while ($posts = qwsync_rows(
        "SELECT ID, post_title, post_content FROM $wpdb->posts WHERE ID > $last_id
        AND CONCAT(post_type) = 'qw_question' AND post_status IN ('publish', 'draft')
        ORDER BY ID LIMIT " . QWSYNC_BLOCK_QUESTIONS
    )) {
        $ids = implode(',', array_column($posts, 0));
        $meta = qwsync_first_meta($ids);
        $difficulties = qwsync_difficulties($ids);
        $questions = [];
        foreach ($posts as [$last_id, $title, $content]) {
            $stem = preg_match('/\A\s*+\z/u', $content) ? $title : $content;
            $questions[$last_id] = qwsync_question($stem, $meta[$last_id] ?? [], $difficulties[$last_id] ?? [], $json_choices);
        }
        yield $questions;
    }
}

function qwsync_question(string $stem, array $meta, array $difficulties, bool $json_choices): array
{
    $choices = $meta['qw_choices'] ?? '';
    if ($json_choices && is_string($choices) && is_array($list = json_decode($choices))) {
        $choices = $list;
    }
    $key = $meta['qw_correct_idx'] ?? null;
    return [
        'type' => $meta['qw_type'] ?? '',
        'question' => $stem,
        'choices' => $choices,
        'correct_idx' => is_string($key) && preg_match('/\A\s*-?\d+\s*\z/', $key) ? (int) $key : $key,
        'explanation' => $meta['qw_explanation'] ?? '',
        'lang' => $meta['qw_lang'] ?? '',
        'difficulty' => count($difficulties) === 1 ? $difficulties[0] : '',
    ];
}

function qwsync_first_meta(string $ids): array
{
    global $wpdb;
    $meta = [];
    $first = [];
    $rows = qwsync_rows("SELECT meta_id, post_id, meta_key, meta_value FROM $wpdb->postmeta WHERE post_id IN ($ids)");
    foreach ($rows as [$meta_id, $id, $key, $value]) {
        if (strpos((string) $key, 'qw_') === 0 && $meta_id < ($first[$id][$key] ?? INF)) {
            $first[$id][$key] = $meta_id;
            $meta[$id][$key] = is_serialized($value) ? @unserialize(trim($value), ['allowed_classes' => false]) : $value;
        }
    }
    return $meta;
}

function qwsync_difficulties(string $ids): array
{
    global $wpdb;
    $slugs = [];
    $rows = qwsync_rows(
        "SELECT STRAIGHT_JOIN object_id, slug FROM $wpdb->term_relationships
        JOIN $wpdb->term_taxonomy USING (term_taxonomy_id) JOIN $wpdb->terms USING (term_id)
        WHERE taxonomy = 'qw_difficulty' AND object_id IN ($ids)"
    );
    foreach ($rows as [$id, $slug]) {
        $slugs[$id][] = $slug;
    }
    return $slugs;
}
