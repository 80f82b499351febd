<?php
// Carries out one call's tasks under the site's lock, for writer.py.

const QWSYNC_BATCH = 200; // questions in a transaction

qwsync_roll_back_on_exit();
qwsync_boot();
if (!qwsync_enter_site($payload['prefix'])) {
    qwsync_fail("this WordPress does not serve the tables with the prefix {$payload['prefix']}, so it can't write to them.");
}
qwsync_require_plugin();

if (qwsync_take_lock($payload['patience']) || qwsync_census() !== $payload['census']) {
    qwsync_send('outdated');
} else {
    qwsync_write($payload);
    qwsync_send('census', qwsync_census());
}
qwsync_close();

function qwsync_write(array $call): void
{
    qwsync_begin_writing();
    qwsync_store_text_exactly();
    wp_defer_term_counting(true);
    // Otherwise each save searches the trash for a post with its slug, and renames that post.
    add_filter('add_trashed_suffix_to_trashed_posts', '__return_false');
    array_map('qwsync_create_difficulty', $call['create_difficulties']);
    foreach ($call['create_subjects'] as [$slug, $name]) {
        qwsync_create_subject($slug, $name, $call['plan_id']);
    }
    qwsync_commit();
    foreach (array_chunk($call['tasks'], QWSYNC_BATCH) as $tasks) {
        qwsync_write_batch($tasks, $call);
    }
    qwsync_count_terms($call['count_terms']);
    foreach ($call['delete_subjects'] as $slug) {
        qwsync_delete_subject($slug, $call['plan_id']);
    }
    qwsync_commit();
    qwsync_end_writing();
}

function qwsync_write_batch(array $tasks, array $call): void
{
    $results = [];
    foreach ($tasks as $task) {
        qwsync_send('alive'); // Ends the script if the caller is gone.
        $results[] = qwsync_attempt($task, $call);
    }
    qwsync_commit();
    if (wp_using_ext_object_cache()) {
        // Until the commit, other requests could put the old rows back in the cache.
        array_map('clean_post_cache', array_filter(array_column($results, 'post_id')));
    }
    qwsync_forget_cached();
    qwsync_send('committed', $results);
}

function qwsync_attempt(array $task, array $call): array
{
    global $wpdb;
    try {
        if ($task['post_id']) {
            qwsync_require_unchanged($task['post_id'], $task['seal'], $call['sealed_meta']);
        }
        qwsync_require_storable($wpdb->posts, 'post_content', $task['stem'] ?? '');
        qwsync_require_storable($wpdb->postmeta, 'meta_value', serialize($task['meta']));
        $id = qwsync_all_or_nothing(fn () => call_user_func("qwsync_do_{$task['operation']}", $task, $call));
        return ['outcome' => 'written', 'post_id' => $id, 'why' => ''];
    } catch (Throwable $error) {
        $outcome = $error instanceof QwsyncEdited ? 'edited' : 'failed';
        return ['outcome' => $outcome, 'post_id' => $task['post_id'], 'why' => $error->getMessage()];
    }
}
