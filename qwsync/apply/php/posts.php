<?php
// One function for each operation of tasks.py. Each returns the post's ID, and orders its writes so
// that a kill between any two leaves something that the next run can finish, even on MyISAM.

// With a plan's id: what that plan replaced on a post, exactly as it was stored.
const QWSYNC_UNDO_META = '_qwsync_undo_';

function qwsync_store_text_exactly(): void
{
    kses_remove_filters();
    foreach (['title', 'content', 'excerpt', 'content_filtered'] as $column) {
        remove_all_filters("{$column}_save_pre");
    }
}

function qwsync_do_create(array $task, array $call): int
{
    $id = qwsync_checked(wp_insert_post(wp_slash([
        'post_type' => 'qw_question',
        'post_status' => 'draft',
        'post_title' => $task['stem'],
        'post_content' => $task['stem'],
        'post_name' => $task['slug'],
        'guid' => $task['guid'],
    ]), true));
    qwsync_set_meta($id, $task['meta']);
    qwsync_set_terms($id, array_filter($task['terms']));
    return qwsync_complete($id, $task, $call);
}

/** Takes over a post that a killed run left unfinished, or that a rollback trashed. */
function qwsync_do_finish(array $task, array $call): int
{
    $id = $task['post_id'];
    $is_trashed = get_post_status($id) === 'trash';
    if ($is_trashed && qwsync_was_trashed_again($id, $call['rolled_back_meta'])) {
        throw new QwsyncEdited('it was restored after the rollback, and then trashed on the site');
    }
    delete_post_meta($id, $call['written_meta']);
    qwsync_set_meta($id, $task['meta']);
    qwsync_set_terms($id, $task['terms']);
    if ($is_trashed) {
        qwsync_untrash($id, $task);
    }
    delete_post_meta($id, $call['rolled_back_meta']);
    return qwsync_complete($id, $task, $call);
}

/** The mark comes last: a created post without one is unfinished. */
function qwsync_complete(int $id, array $task, array $call): int
{
    qwsync_require_stored($id, ['guid' => $task['guid']], $task['meta']);
    $text = ['post_title' => $task['stem'], 'post_content' => $task['stem']];
    qwsync_save($id, $text + ['post_status' => $task['status']]);
    qwsync_checked(add_post_meta($id, $call['written_meta'], $task['written']));
    return $id;
}

function qwsync_do_change(array $task, array $call): int
{
    $post = get_post($id = $task['post_id']);
    $columns = $task['status'] === null ? [] : ['post_status' => $task['status']];
    if ($task['stem'] !== null) {
        $columns['post_content'] = $task['stem'];
        // A title that is no copy of the stem is an editor's label.
        if (trim($post->post_content) === '' || trim($post->post_title) === trim($post->post_content)) {
            $columns['post_title'] = $task['stem'];
        }
    }
    $meta = ($task['written'] === null ? [] : [$call['written_meta'] => $task['written']]) + $task['meta'];
    $change = ['columns' => $columns, 'meta' => $meta, 'terms' => $task['terms']];
    $undo_key = QWSYNC_UNDO_META . $call['plan_id'];
    if (!metadata_exists('post', $id, $undo_key)) {
        qwsync_checked(add_post_meta($id, $undo_key, wp_slash(qwsync_replaced_by($post, $change))));
    }
    return qwsync_change($id, $change);
}

function qwsync_do_restore(array $task, array $call): int
{
    $undo_key = QWSYNC_UNDO_META . $call['plan_id'];
    $undo = get_post_meta($task['post_id'], $undo_key, true);
    if (!is_array($undo)) {
        throw new QwsyncEdited('someone else made the same change on the site');
    }
    qwsync_change($task['post_id'], $undo);
    delete_post_meta($task['post_id'], $undo_key);
    return $task['post_id'];
}

function qwsync_do_save(array $task): int
{
    qwsync_save($task['post_id'], []);
    return $task['post_id'];
}

function qwsync_do_trash(array $task, array $call): int
{
    $id = $task['post_id'];
    if (!EMPTY_TRASH_DAYS && !$call['may_delete']) {
        qwsync_fail('the site has no trash any more, so its questions would be deleted for good.');
    }
    // After WordPress's own marks and before the status: see qwsync_was_trashed_again.
    $mark = function ($saved_id) use ($id, $call) {
        if ($saved_id === $id) {
            delete_post_meta($id, $call['rolled_back_meta']);
            qwsync_checked(add_post_meta($id, $call['rolled_back_meta'], $call['plan_id']));
        }
    };
    qwsync_with_filter('pre_post_update', $mark, fn () => qwsync_checked(wp_trash_post($id)));
    return $id;
}

/** An editor who restores a post and trashes it again leaves our mark older than WordPress's. */
function qwsync_was_trashed_again(int $id, string $rolled_back_meta): bool
{
    $newest = qwsync_rows(
        "SELECT meta_key FROM {$GLOBALS['wpdb']->postmeta} WHERE post_id = $id AND meta_key IN "
        . qwsync_list([$rolled_back_meta, '_wp_trash_meta_time']) . ' ORDER BY meta_id DESC LIMIT 1'
    );
    return $newest[0][0] !== $rolled_back_meta;
}

/** In one write of its row, the post becomes a draft of this plan. No argument changes a guid. */
function qwsync_untrash(int $id, array $task): void
{
    $row = ['guid' => $task['guid'], 'post_title' => $task['stem'], 'post_content' => $task['stem']];
    $adopt = function ($data, $given) use ($id, $row) {
        return (int) $given['ID'] === $id ? wp_slash($row + ['post_status' => 'draft']) + $data : $data;
    };
    qwsync_with_filter('wp_insert_post_data', $adopt, fn () => qwsync_checked(wp_untrash_post($id)));
}

function qwsync_with_filter(string $hook, callable $filter, callable $action): void
{
    add_filter($hook, $filter, PHP_INT_MAX, 2);
    try {
        $action();
    } finally {
        remove_filter($hook, $filter, PHP_INT_MAX);
    }
}
