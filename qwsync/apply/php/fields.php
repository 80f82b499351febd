<?php
// Writes a post's columns, meta and terms, and checks that WordPress kept them as given.

/** Ends with a save, since only that makes the plugin index a question. */
function qwsync_change(int $id, array $change): int
{
    qwsync_set_meta($id, $change['meta']);
    qwsync_set_terms($id, $change['terms']);
    qwsync_require_stored($id, [], $change['meta']);
    qwsync_save($id, $change['columns']);
    return $id;
}

/** The change that would undo this one. */
function qwsync_replaced_by(WP_Post $post, array $change): array
{
    $old = ['columns' => [], 'meta' => [], 'terms' => []];
    foreach (array_keys($change['columns']) as $column) {
        $old['columns'][$column] = $post->$column;
    }
    foreach (array_keys($change['meta']) as $key) {
        $old['meta'][$key] = metadata_exists('post', $post->ID, $key) ? get_post_meta($post->ID, $key, true) : null;
    }
    foreach (array_keys($change['terms']) as $taxonomy) {
        $old['terms'][$taxonomy] = qwsync_checked(wp_get_object_terms($post->ID, $taxonomy, ['fields' => 'slugs']));
    }
    return $old;
}

/** Null removes a key. */
function qwsync_set_meta(int $id, array $meta): void
{
    $present = get_post_meta($id);
    foreach ($meta as $key => $value) {
        if ($value === null) {
            delete_post_meta($id, $key);
        } elseif (isset($present[$key])) {
            update_post_meta($id, $key, wp_slash($value));
        } else {
            add_post_meta($id, $key, wp_slash($value)); // A third of the queries of an update.
        }
    }
}

/** The text and status that are not given must come through unchanged too. */
function qwsync_save(int $id, array $columns): void
{
    $post = get_post($id);
    $columns += ['post_title' => $post->post_title, 'post_content' => $post->post_content, 'post_status' => $post->post_status];
    qwsync_checked(wp_update_post(wp_slash(['ID' => $id] + $columns), true));
    qwsync_require_stored($id, $columns, []);
}

function qwsync_require_stored(int $id, array $columns, array $meta): void
{
    $post = get_post($id);
    foreach ($columns as $column => $value) {
        if ($post->$column !== $value) {
            throw new RuntimeException("WordPress or a plugin altered its $column");
        }
    }
    foreach ($meta as $key => $value) {
        // Every scalar comes back as a string, and a missing value as ''.
        $expected = is_scalar($value) || $value === null ? (string) $value : serialize($value);
        $stored = get_post_meta($id, $key, true);
        if ((is_scalar($stored) ? (string) $stored : serialize($stored)) !== $expected) {
            throw new RuntimeException("WordPress or a plugin altered or dropped its $key");
        }
    }
}
