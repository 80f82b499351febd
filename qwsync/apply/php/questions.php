<?php
// The operations on questions. Each orders its writes so that a kill between any two leaves
// something that the next run can finish, even without transactions.

const QWSYNC_NO_DATE = '0000-00-00 00:00:00';

/** With a target, it takes over a post that a killed run left unfinished, or that a rollback trashed. */
function qwsync_create_question(array $task, stdClass $call): int
{
    qwsync_require_conditions($task, $call);
    $terms = qwsync_term_ids($task['terms'], $call);
    $draft = ['post_status' => 'draft', 'guid' => $task['guid']] + $task['columns'];
    if ($id = $task['target']) {
        delete_post_meta($id, $call->written_meta);
        qwsync_set_meta($id, $task['meta']);
        qwsync_set_terms($id, $terms);
        qwsync_save($id, $draft + ['post_date' => current_time('mysql'), 'post_date_gmt' => QWSYNC_NO_DATE]);
        delete_post_meta($id, $call->rolled_back_meta);
    } else {
        $row = wp_slash($draft + ['post_type' => 'qw_question', 'post_name' => $task['slug']]);
        $id = qwsync_with_filters(qwsync_exact_row(0, $draft), fn () => qwsync_checked(wp_insert_post($row, true)));
        qwsync_set_meta($id, $task['meta']);
        qwsync_set_terms($id, array_filter($terms));
    }
    qwsync_require_stored($id, ['guid' => $task['guid']], $task['meta']);
    qwsync_log_start(['target' => $id] + $task, 'begun', $call); // From here on, editors may see it.
    qwsync_save($id, $task['columns'] + qwsync_new_dates(get_post($id), $task['columns']));
    // The mark comes last: a created post without one is unfinished.
    qwsync_checked(add_post_meta($id, $call->written_meta, $task['written']));
    return $id;
}

function qwsync_edit_question(array $task, stdClass $call): int
{
    $post = qwsync_require_conditions($task, $call);
    $terms = qwsync_term_ids($task['terms'], $call);
    qwsync_log_start($task, 'begun', $call, qwsync_last_saved($post));
    $undo = $task['is_resumed'] ? get_post_meta($post->ID, $call->undo_meta, true) : null;
    if (!is_array($undo)) {
        $undo = qwsync_replaced_by($post, $task);
        qwsync_checked(update_post_meta($post->ID, $call->undo_meta, wp_slash($undo)) || metadata_exists('post', $post->ID, $call->undo_meta));
    }
    $dates = $undo['dates']['after'] ?? qwsync_new_dates($post, $task['columns']);
    return qwsync_change($post->ID, $task['columns'] + $dates, $task['meta'], $terms);
}

/** What an edit replaces, exactly as it is stored. */
function qwsync_replaced_by(WP_Post $post, array $task): array
{
    $old = ['columns' => array_intersect_key(get_object_vars($post), $task['columns']), 'meta' => [], 'terms' => []];
    foreach (array_keys($task['meta']) as $key) {
        $old['meta'][$key] = metadata_exists('post', $post->ID, $key) ? get_post_meta($post->ID, $key, true) : null;
    }
    foreach (array_keys($task['terms']) as $taxonomy) {
        $old['terms'][$taxonomy] = qwsync_checked(wp_get_object_terms($post->ID, $taxonomy, ['fields' => 'slugs']));
    }
    $dates = qwsync_new_dates($post, $task['columns']);
    $old['dates'] = ['before' => array_intersect_key(get_object_vars($post), $dates), 'after' => $dates];
    return $old;
}

function qwsync_revert_question(array $task, stdClass $call): int
{
    $post = qwsync_require_conditions($task, $call);
    $undo = get_post_meta($post->ID, $call->undo_meta, true);
    if (!is_array($undo)) {
        throw new QwsyncEdited('its undo mark was removed or damaged on the site');
    }
    $columns = array_intersect_key($undo['columns'], array_flip($task['columns_to_restore'])) + $task['columns'];
    $meta = array_intersect_key($undo['meta'], array_flip($task['meta_to_restore'])) + $task['meta'];
    // The subjects are merged with what editors have added, so they don't come from the mark.
    $difficulty = array_diff_key(array_intersect_key($undo['terms'], $task['terms']), ['qw_subject' => 0]);
    $terms = qwsync_term_ids($difficulty + $task['terms'], $call);
    if (isset($columns['post_status']) && !isset($undo['dates'])) {
        // A mark of version 1 has no dates.
        $columns += $task['was_never_published'] ? ['post_date_gmt' => QWSYNC_NO_DATE] : [];
    } elseif (isset($columns['post_status']) && !array_diff_assoc($undo['dates']['after'], get_object_vars($post))) {
        $columns += $undo['dates']['before'];
    }
    qwsync_log_start(['detail' => $task['detail_so_far']] + $task, 'undoing', $call, qwsync_last_saved($post));
    qwsync_change($post->ID, $columns, $meta, $terms);
    if ($task['is_last']) {
        delete_post_meta($post->ID, $call->undo_meta);
    }
    return $post->ID;
}

function qwsync_save_question(array $task, stdClass $call): int
{
    return qwsync_change(qwsync_require_conditions($task, $call)->ID, [], [], []);
}

function qwsync_remove_question(array $task, stdClass $call): int
{
    $id = qwsync_require_conditions($task, $call)->ID;
    if (!EMPTY_TRASH_DAYS && !$task['may_delete']) {
        qwsync_fail('the site has no trash any more, so its questions would be deleted for good.');
    }
    qwsync_log_start($task, 'undoing', $call);
    if ($task['may_delete']) {
        qwsync_checked(wp_delete_post($id, true));
        return $id;
    }
    // After WordPress's own marks and before the status: see TRASH_TIME_META in core/marks.py.
    $mark = function ($saved_id) use ($id, $call) {
        if ($saved_id === $id) {
            delete_post_meta($id, $call->rolled_back_meta);
            qwsync_checked(add_post_meta($id, $call->rolled_back_meta, $call->plan_id));
        }
    };
    qwsync_with_filters(['pre_post_update' => $mark], fn () => qwsync_save($id, ['post_status' => 'trash']));
    return $id;
}

/** Locks the rows that a task rests on until the next commit, and returns its post if it has one. */
function qwsync_require_conditions(array $task, stdClass $call): ?WP_Post
{
    global $wpdb;
    foreach ($task['is_published'] as $id => $must_be) {
        $status = qwsync_rows("SELECT post_status FROM $wpdb->posts WHERE ID = $id LOCK IN SHARE MODE")[0][0] ?? '';
        if (($status === 'publish') !== $must_be) {
            throw new QwsyncEdited("its copy, post $id, was " . ($must_be ? 'withdrawn' : 'published') . ' during this run');
        }
    }
    qwsync_require_storable($wpdb->posts, 'post_content', implode(' ', $task['columns'] ?? []));
    qwsync_require_storable($wpdb->postmeta, 'meta_value', serialize($task['meta'] ?? []));
    if (!$task['target']) {
        return null;
    }
    qwsync_require_unchanged($task['target'], $task['row_hash'], $call->hashed_meta);
    return qwsync_locked_post($task['target']);
}

/** SiteState.row_hash computes the same hash. */
function qwsync_require_unchanged(int $id, string $row_hash, array $meta_keys): void
{
    global $wpdb;
    $as_read = fn ($column) => "CAST(CONVERT($column USING utf8mb4) AS BINARY)";
    $columns = implode(', ', array_map($as_read, ['post_status', 'post_title', 'post_content', 'guid']));
    $values = qwsync_rows("SELECT $columns FROM $wpdb->posts WHERE ID = $id FOR UPDATE")[0] ?? [];
    $meta = qwsync_rows("SELECT meta_key, {$as_read('meta_value')} FROM $wpdb->postmeta WHERE post_id = $id ORDER BY meta_id FOR UPDATE");
    $first = array_column(array_reverse($meta), 1, 0);
    foreach ($meta_keys as $key) {
        $values[] = $first[$key] ?? '';
    }
    $links = qwsync_rows("SELECT term_taxonomy_id FROM $wpdb->term_relationships WHERE object_id = $id ORDER BY 1 FOR UPDATE");
    $ours = array_filter(array_column($links, 0), 'qwsync_is_our_term');
    if (hash('sha256', implode("\xFF", array_merge($values, $ours))) !== $row_hash) {
        throw new QwsyncEdited('it was edited on the site during this run');
    }
}

/** A save writes back every column, so none may come from a cache or from the transaction's snapshot. */
function qwsync_locked_post(int $id): ?WP_Post
{
    $row = qwsync_query("SELECT * FROM {$GLOBALS['wpdb']->posts} WHERE ID = $id FOR UPDATE")->fetch_object();
    if (!$row) {
        return null;
    }
    wp_cache_delete($id, 'post_meta');
    wp_cache_set($id, sanitize_post($row, 'raw'), 'posts');
    return get_post($id);
}

function qwsync_last_saved(WP_Post $post): string
{
    return 'modified=' . strtr($post->post_modified_gmt, ' ', 'T');
}

/** A post is dated when it first leaves the drafts, and a date in the future would only schedule it. */
function qwsync_new_dates(WP_Post $post, array $columns): array
{
    $now = current_time('mysql', true);
    $is_shown = in_array($columns['post_status'] ?? '', ['publish', 'private'], true);
    if ($is_shown && ($post->post_date_gmt === QWSYNC_NO_DATE || $post->post_date_gmt > $now)) {
        return ['post_date' => get_date_from_gmt($now), 'post_date_gmt' => $now];
    }
    return [];
}

/** Ends with a save, since only that makes the plugin index a question. */
function qwsync_change(int $id, array $columns, array $meta, array $term_ids): int
{
    qwsync_set_meta($id, $meta);
    qwsync_set_terms($id, $term_ids);
    qwsync_require_stored($id, [], $meta);
    qwsync_save($id, $columns);
    return $id;
}

/** Null removes a key. */
function qwsync_set_meta(int $id, array $meta): void
{
    $present = get_post_meta($id);
    foreach ($meta as $key => $value) {
        if ($value === null) {
            delete_post_meta($id, $key);
        } elseif (count($present[$key] ?? []) > 1) {
            // Only the first row is read, and only that is kept for a rollback.
            $rows = "{$GLOBALS['wpdb']->postmeta} WHERE post_id = $id AND meta_key = " . qwsync_list([$key]);
            update_metadata_by_mid('post', (int) qwsync_rows("SELECT MIN(meta_id) FROM $rows")[0][0], $value);
        } elseif (isset($present[$key])) {
            update_post_meta($id, $key, wp_slash($value));
        } else {
            add_post_meta($id, $key, wp_slash($value)); // A third of the queries of an update.
        }
    }
}

/** The text, status and dates that are not given come through unchanged. */
function qwsync_save(int $id, array $columns): void
{
    $post = get_post($id);
    foreach (['post_title', 'post_content', 'post_status', 'post_date', 'post_date_gmt'] as $column) {
        $columns += [$column => $post->$column];
    }
    $status = $columns['post_status'];
    $filters = qwsync_exact_row($id, $columns);
    if (metadata_exists('post', $id, '_wp_page_template')) {
        // WordPress refuses to save a post whose template the theme no longer has.
        $filters['get_post_metadata'] = fn ($value, $post_id, $key) => $key === '_wp_page_template' ? '' : $value;
    }
    if ($status === 'trash' && $post->post_status !== 'trash' && EMPTY_TRASH_DAYS) {
        // A killed attempt may have left these. With no trash, wp_trash_post would delete for good.
        delete_post_meta($id, '_wp_trash_meta_status');
        delete_post_meta($id, '_wp_trash_meta_time');
        $save = fn () => wp_trash_post($id);
    } elseif ($status !== 'trash' && $post->post_status === 'trash') {
        $filters['wp_untrash_post_status'] = fn () => $status;
        $save = fn () => wp_untrash_post($id);
    } else {
        $save = fn () => wp_update_post(wp_slash(['ID' => $id] + $columns), true);
    }
    qwsync_checked(qwsync_with_filters($filters, $save));
    qwsync_require_stored($id, array_diff_key($columns, ['post_date' => 0, 'post_date_gmt' => 0]), []);
}

/**
 * A filter that puts these columns into a post's row just before it is written. By then WordPress
 * has re-dated a draft, published a missed schedule, and on utf8mb3 tables turned ™ into an entity.
 */
function qwsync_exact_row(int $id, array $columns): array
{
    $is_due = true;
    $filter = function ($row, $given) use ($id, $columns, &$is_due) {
        if ($is_due && (int) ($given['ID'] ?? 0) === $id && $row['post_type'] === 'qw_question') {
            $is_due = false;
            return wp_slash($columns) + $row;
        }
        return $row;
    };
    return ['wp_insert_post_data' => $filter];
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
