<?php
// Carries out one call's tasks under the site's lock, for writer.py, and logs them on the site.
// A task's operation is the function qwsync_OPERATION, which returns the ID of its post or term.

const QWSYNC_BATCH = 200; // tasks in a transaction
// Checking the whole site between batches may take one part in this many of the time.
const QWSYNC_CHECK_SHARE = 20;

qwsync_roll_back_on_exit();
qwsync_boot();
if (!qwsync_enter_site($payload['prefix'])) {
    qwsync_fail("this WordPress does not serve the tables with the prefix {$payload['prefix']}, so it can't write to them.");
}
if (!post_type_exists('qw_question') || !taxonomy_exists('qw_subject') || !taxonomy_exists('qw_difficulty')) {
    qwsync_fail('the QuizWizz plugin is not active. Activate it, and take any --skip-plugins out of the command.');
}
$call = (object) $payload;
$had_to_wait = qwsync_take_lock($call->patience);
if ($had_to_wait || qwsync_log_rows($call) !== $call->expected['log_rows'] || !qwsync_write($call)) {
    qwsync_send('outdated');
} else {
    qwsync_send('expected', ['log_rows' => qwsync_log_rows($call)] + $call->expected);
}
qwsync_close();

/** Returns false if it stopped because the questions that its tasks rest on have changed. */
function qwsync_write(stdClass $call): bool
{
    qwsync_begin_writing();
    qwsync_store_text_exactly();
    wp_defer_term_counting(true);
    // Otherwise each save searches the trash for a post with its slug, and renames that post.
    add_filter('add_trashed_suffix_to_trashed_posts', '__return_false');
    // These would note redirects from a date or a slug that a rollback is to restore.
    remove_action('post_updated', 'wp_check_for_changed_slugs', 12);
    remove_action('post_updated', 'wp_check_for_changed_dates', 12);
    $is_current = true;
    foreach (array_chunk($call->tasks, QWSYNC_BATCH) ?: [[]] as $number => $tasks) {
        $is_current = !in_array(true, array_column($tasks, 'rests_on_others'), true) || qwsync_is_current($call);
        if (!$is_current) {
            break;
        }
        if ($number === 0) {
            array_map('qwsync_add_option', array_keys($call->options), $call->options);
            array_map('qwsync_create_difficulty', $call->difficulties);
        }
        qwsync_write_batch($tasks, $call);
    }
    if ($is_current && $call->subjects_to_count !== null) {
        qwsync_count_terms($call);
    }
    wp_defer_term_counting(false);
    qwsync_commit();
    qwsync_end_writing();
    return $is_current;
}

function qwsync_is_current(stdClass $call): bool
{
    static $next_check = 0;
    $started = microtime(true);
    if ($started < $next_check) {
        return true;
    }
    $is_current = qwsync_checksum() === $call->expected['checksum'];
    $next_check = $started + QWSYNC_CHECK_SHARE * (microtime(true) - $started);
    return $is_current;
}

function qwsync_write_batch(array $tasks, stdClass $call): void
{
    $ids = array_column(array_filter($tasks, fn ($task) => $task['is_question']), 'target');
    $call->expected['checksum'] -= qwsync_checksum($ids);
    $call->log = ['row' => null, 'lines' => ''];
    $results = [];
    foreach ($tasks as $task) {
        qwsync_send('alive'); // Ends the script if the caller is gone.
        try {
            $id = qwsync_all_or_nothing(fn () => call_user_func("qwsync_{$task['operation']}", $task, $call));
            $ids[] = $task['is_question'] ? $id : 0;
            qwsync_log($task, $task['event'], $id, $call);
            $results[] = ['written', ''];
        } catch (Throwable $error) {
            $results[] = [$error instanceof QwsyncEdited ? 'edited' : 'failed', $error->getMessage()];
        }
    }
    qwsync_flush_log($call);
    $call->expected['checksum'] += qwsync_checksum($ids);
    qwsync_commit();
    if (wp_using_ext_object_cache()) {
        // Until the commit, other requests could put the old rows back in the cache.
        array_map('clean_post_cache', array_filter(array_unique($ids)));
    }
    qwsync_forget_cached();
    if ($results) {
        qwsync_send('committed', $results);
    }
}

function qwsync_note(array $task): int
{
    return $task['target'];
}

/** Without transactions, says that a write is next, so that a kill can be told from an editor's work. */
function qwsync_log_start(array $task, string $state, stdClass $call, string $more = ''): void
{
    if (!$call->has_transactions) {
        qwsync_log(['detail' => "{$task['detail']} $more"] + $task, $state, $task['target'], $call);
        qwsync_query('SAVEPOINT qwsync');
    }
}

/** plan/stored.py reads these lines. With transactions they are stored once, with their batch. */
function qwsync_log(array $task, ?string $state, int $target, stdClass $call): void
{
    if ($state !== null) {
        $call->log['lines'] .= rtrim("\n{$task['position']} $state $target {$task['detail']}");
    }
    if (!$call->has_transactions) {
        qwsync_flush_log($call);
        qwsync_commit(); // The options table may have transactions although others have none.
    }
}

function qwsync_flush_log(stdClass $call): void
{
    ['row' => $row, 'lines' => $lines] = $call->log;
    if ($lines !== '' && $row === null) {
        $row = "{$call->history_options}log_{$call->plan_id}_" . bin2hex(random_bytes(6));
        qwsync_add_option($row, time() . $lines);
    } elseif ($lines !== '') {
        qwsync_query(
            "UPDATE {$GLOBALS['wpdb']->options} SET option_value = CONCAT(option_value, " . qwsync_list([$lines])
            . ') WHERE option_name = ' . qwsync_list([$row])
        );
    }
    $call->log = ['row' => $row, 'lines' => ''];
}

/** Not add_option, which would keep each row in the object cache although WordPress never reads it. */
function qwsync_add_option(string $name, string $value): void
{
    qwsync_query("REPLACE INTO {$GLOBALS['wpdb']->options} (option_name, option_value, autoload) VALUES " . qwsync_list([$name, $value, 'no']));
}

function qwsync_log_rows(stdClass $call): int
{
    $pattern = qwsync_list([$GLOBALS['wpdb']->esc_like("{$call->history_options}log_") . '%']);
    return (int) qwsync_rows("SELECT COUNT(*) FROM {$GLOBALS['wpdb']->options} WHERE option_name LIKE $pattern")[0][0];
}
