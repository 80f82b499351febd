<?php
// The operations on subjects, and the terms that questions are filed under.

/** From a plan's slugs, by taxonomy. Given anything but an integer, WordPress would create a term. */
function qwsync_term_ids(array $slugs_by_taxonomy, stdClass $call): array
{
    $ids = [];
    foreach ($slugs_by_taxonomy as $taxonomy => $slugs) {
        $known = $taxonomy === 'qw_subject' ? $call->expected['term_ids'] : qwsync_difficulty_ids();
        $ids[$taxonomy] = [];
        foreach ($slugs as $slug) {
            if (!isset($known[$slug])) {
                throw new RuntimeException("the site has no $taxonomy term $slug");
            }
            $ids[$taxonomy][] = (int) $known[$slug];
        }
    }
    return $ids;
}

function qwsync_set_terms(int $id, array $ids_by_taxonomy): void
{
    foreach ($ids_by_taxonomy as $taxonomy => $term_ids) {
        if (count(qwsync_checked(wp_set_object_terms($id, $term_ids, $taxonomy))) !== count($term_ids)) {
            throw new RuntimeException("a $taxonomy term of it was deleted");
        }
    }
}

function qwsync_difficulty_ids(bool $reload = false): array
{
    global $wpdb;
    static $ids = null;
    if ($ids === null || $reload) {
        $ids = array_column(qwsync_rows(
            "SELECT slug, term_id FROM $wpdb->terms JOIN $wpdb->term_taxonomy USING (term_id)
            WHERE taxonomy = 'qw_difficulty' ORDER BY term_id DESC"
        ), 1, 0);
    }
    return $ids;
}

function qwsync_create_difficulty(string $slug): void
{
    if (!isset(qwsync_difficulty_ids()[$slug])) {
        // If this fails, so does each question that needs the term.
        wp_insert_term(ucfirst($slug), 'qw_difficulty', ['slug' => $slug]);
        qwsync_difficulty_ids(true);
    }
}

/** Whether a link is to a subject or a difficulty. A term too new for this transaction counts as one. */
function qwsync_is_our_term(string $taxonomy_id): bool
{
    static $known = [];
    if (!isset($known[$taxonomy_id])) {
        $sql = "SELECT taxonomy FROM {$GLOBALS['wpdb']->term_taxonomy} WHERE term_taxonomy_id = $taxonomy_id";
        $rows = qwsync_rows($sql) ?: qwsync_rows("$sql LOCK IN SHARE MODE");
        if (!$rows) {
            return false;
        }
        $known[$taxonomy_id] = in_array($rows[0][0], ['qw_subject', 'qw_difficulty'], true);
    }
    return $known[$taxonomy_id];
}

/** With a target, it finishes a subject that a killed run has made. */
function qwsync_create_subject(array $task, stdClass $call): int
{
    $id = $task['target'];
    if (!$id) {
        $parent = qwsync_parent_id($task['parent'], $call);
        $name = qwsync_stored_name($task['name']);
        if ($other = get_term_by('slug', $task['slug'], 'qw_subject')) {
            $call->expected['term_ids'][$task['slug']] = $other->term_id;
            throw new QwsyncEdited('someone else created it during this run');
        }
        qwsync_log_start($task, 'begun', $call);
        $given = ['slug' => $task['slug'], 'parent' => $parent];
        $id = qwsync_checked(wp_insert_term(wp_slash($name), 'qw_subject', $given))['term_id'];
    }
    $term = get_term($id, 'qw_subject');
    if ($term->slug !== $task['slug']) {
        throw new RuntimeException("WordPress would store it as $term->slug");
    }
    update_term_meta($id, QWSYNC_CREATED_META, wp_slash([$call->plan_id, $term->name]));
    return $call->expected['term_ids'][$task['slug']] = $id;
}

function qwsync_edit_subject(array $task, stdClass $call): int
{
    $term = qwsync_locked_subject($id = $task['target'], $task['was'], $call);
    $new = $task['set'];
    if (isset($new['name'])) {
        $backup = $task['is_rollback'] ? qwsync_backup_of($id, $call) : null;
        $new['name'] = $backup['terms'][0]['name'] ?? qwsync_stored_name($new['name']);
    }
    if (array_key_exists('parent', $new)) {
        $new['parent'] = qwsync_parent_id($new['parent'], $call);
        // WordPress would break the loop by moving other subjects.
        if (in_array($id, [$new['parent'], ...get_ancestors($new['parent'], 'qw_subject', 'taxonomy')])) {
            throw new QwsyncEdited('its new parent has been put under it');
        }
    }
    if (isset($new['name']) && !$task['is_rollback']) {
        qwsync_back_up($term, $call);
    }
    qwsync_log_start($task, $task['is_rollback'] ? 'undoing' : 'begun', $call);
    if ($new) {
        qwsync_checked(wp_update_term($id, 'qw_subject', wp_slash($new)));
    }
    clean_term_cache($id, 'qw_subject');
    if (array_diff_assoc($new, get_object_vars(get_term($id, 'qw_subject')))) {
        throw new RuntimeException('WordPress or a plugin altered it');
    }
    if ($task['saves_questions']) {
        qwsync_save_questions_of($term);
    }
    return $id;
}

function qwsync_save_questions_of(WP_Term $term): void
{
    foreach (qwsync_questions_of($term, "post_status = 'publish'") as $number => $id) {
        qwsync_send('alive');
        if (qwsync_locked_post($id)) {
            qwsync_save($id, []);
        }
        if ($number % QWSYNC_BATCH === 0) {
            qwsync_forget_cached();
        }
    }
}

function qwsync_delete_subject(array $task, stdClass $call): int
{
    $id = $task['target'];
    if (!$task['is_resumed'] || qwsync_subject_exists($id)) {
        $term = qwsync_locked_subject($id, $task, $call);
        qwsync_require_unused($term, "post_status <> 'auto-draft'");
        if (!$task['is_resumed']) {
            qwsync_back_up($term, $call);
        }
    }
    qwsync_log_start($task, 'begun', $call);
    return qwsync_erase_subject($id);
}

/** Undoes a creation. Questions in the trash don't keep a subject. */
function qwsync_remove_subject(array $task, stdClass $call): int
{
    $id = $task['target'];
    if (qwsync_subject_exists($id)) {
        $term = qwsync_locked_subject($id, $task, $call);
        qwsync_require_unused($term, "post_status NOT IN ('trash', 'auto-draft')");
        if ($term->description !== '') {
            throw new QwsyncEdited('it was edited on the site');
        }
    }
    qwsync_log_start($task, 'undoing', $call);
    return qwsync_erase_subject($id);
}

function qwsync_erase_subject(int $id): int
{
    global $wpdb;
    if (qwsync_subject_exists($id)) {
        qwsync_checked(wp_delete_term($id, 'qw_subject'));
    } elseif (!qwsync_rows("SELECT 1 FROM $wpdb->term_taxonomy WHERE term_id = $id")) {
        $wpdb->delete($wpdb->terms, ['term_id' => $id]); // A kill came before WordPress's last write.
    }
    return $id;
}

/** WordPress has no way to create a term with a given ID, so the rows go back as they were. */
function qwsync_restore_subject(array $task, stdClass $call): int
{
    global $wpdb;
    $backup = qwsync_backup_of($id = $task['target'], $call);
    if (!$backup) {
        throw new RuntimeException("the site has lost qwsync's copy of it");
    }
    $taxonomy_id = $backup['term_taxonomy'][0]['term_taxonomy_id'];
    $slug = qwsync_list([$backup['terms'][0]['slug']]);
    $is_taken = qwsync_rows(
        "SELECT 1 FROM $wpdb->terms JOIN $wpdb->term_taxonomy USING (term_id)
        WHERE (term_id = $id OR term_taxonomy_id = $taxonomy_id OR (slug = $slug AND taxonomy = 'qw_subject'))
        AND NOT (term_id = $id AND slug = $slug)"
    );
    if ($is_taken) {
        throw new QwsyncEdited('another term has taken its ID or its slug');
    }
    if (!qwsync_subject_exists((int) $backup['term_taxonomy'][0]['parent'])) {
        $backup['term_taxonomy'][0]['parent'] = 0;
    }
    qwsync_log_start($task, 'undoing', $call);
    foreach ($backup as $table => $rows) {
        foreach ($rows as $row) {
            $is_orphan = isset($row['object_id']) && !get_post((int) $row['object_id']);
            if (!$is_orphan) {
                qwsync_checked($wpdb->replace($wpdb->$table, $row, '%s'));
            }
        }
    }
    clean_term_cache($id, 'qw_subject');
    wp_cache_delete($id, 'term_meta');
    return $call->expected['term_ids'][$task['slug']] = $id;
}

/** Keeps a subject's rows in an option. The row that makes it a subject is the last to go back. */
function qwsync_back_up(WP_Term $term, stdClass $call): void
{
    global $wpdb;
    $backup = [];
    $keys = ['terms' => 'term_id', 'termmeta' => 'term_id', 'term_relationships' => 'term_taxonomy_id', 'term_taxonomy' => 'term_taxonomy_id'];
    foreach ($keys as $table => $key) {
        $backup[$table] = [];
        $result = qwsync_query("SELECT * FROM {$wpdb->$table} WHERE $key = {$term->$key} FOR UPDATE");
        while ($row = $result->fetch_assoc()) {
            $backup[$table][] = $row;
        }
    }
    qwsync_add_option(qwsync_backup_name($term->term_id, $call), base64_encode(serialize($backup)));
}

function qwsync_backup_of(int $id, stdClass $call): ?array
{
    $name = qwsync_list([qwsync_backup_name($id, $call)]);
    $stored = qwsync_rows("SELECT option_value FROM {$GLOBALS['wpdb']->options} WHERE option_name = $name")[0][0] ?? '';
    return @unserialize(base64_decode($stored), ['allowed_classes' => false]) ?: null;
}

function qwsync_backup_name(int $id, stdClass $call): string
{
    return "{$call->history_options}subject_{$call->plan_id}_$id";
}

function qwsync_subject_exists(int $id): bool
{
    return (bool) qwsync_rows("SELECT 1 FROM {$GLOBALS['wpdb']->term_taxonomy} WHERE term_id = $id AND taxonomy = 'qw_subject' FOR UPDATE");
}

/** Locks a subject until the next commit, and throws unless it has this slug, name and parent. */
function qwsync_locked_subject(int $id, array $expected, stdClass $call): WP_Term
{
    global $wpdb;
    $row = qwsync_query(
        "SELECT * FROM $wpdb->terms JOIN $wpdb->term_taxonomy USING (term_id)
        WHERE term_id = $id AND taxonomy = 'qw_subject' FOR UPDATE"
    )->fetch_object();
    $is_unchanged = $row && $row->slug === $expected['slug']
        && html_entity_decode($row->name, ENT_QUOTES | ENT_HTML5, 'UTF-8') === $expected['name']
        && (qwsync_subject_exists((int) $row->parent) ? (int) $row->parent : 0) === qwsync_parent_id($expected['parent'], $call);
    if (!$is_unchanged) {
        throw new QwsyncEdited('it was edited on the site during this run');
    }
    wp_cache_set($id, sanitize_term($row, 'qw_subject', 'raw'), 'terms');
    return get_term($id, 'qw_subject');
}

function qwsync_parent_id(?string $slug, stdClass $call): int
{
    $id = $slug === null ? 0 : $call->expected['term_ids'][$slug] ?? -1;
    if ($id && !qwsync_subject_exists($id)) {
        throw new QwsyncEdited("the site has no subject $slug to put it under");
    }
    return $id;
}

/** Names are stored escaped. */
function qwsync_stored_name(string $name): string
{
    qwsync_require_storable($GLOBALS['wpdb']->terms, 'name', $name);
    return htmlspecialchars($name, ENT_NOQUOTES);
}

function qwsync_require_unused(WP_Term $term, string $counts): void
{
    $children = "SELECT 1 FROM {$GLOBALS['wpdb']->term_taxonomy} WHERE taxonomy = 'qw_subject' AND parent = $term->term_id LIMIT 1 FOR UPDATE";
    if (qwsync_rows($children) || qwsync_questions_of($term, $counts)) {
        throw new QwsyncEdited('a question or another subject uses it');
    }
}

function qwsync_questions_of(WP_Term $term, string $condition): array
{
    global $wpdb;
    return array_map('intval', array_column(qwsync_rows(
        "SELECT STRAIGHT_JOIN ID FROM $wpdb->term_relationships JOIN $wpdb->posts ON ID = object_id
        WHERE term_taxonomy_id = $term->term_taxonomy_id AND post_type = 'qw_question' AND $condition FOR UPDATE"
    ), 0));
}

/** Also makes up for a killed run, whose deferred counts and cached tree died with it. */
function qwsync_count_terms(stdClass $call): void
{
    $subjects = array_intersect_key($call->expected['term_ids'], array_flip($call->subjects_to_count));
    foreach (['qw_subject' => $subjects, 'qw_difficulty' => qwsync_difficulty_ids()] as $taxonomy => $ids) {
        foreach ($ids as $id) {
            if (($term = get_term((int) $id, $taxonomy)) instanceof WP_Term) {
                wp_update_term_count([$term->term_taxonomy_id], $taxonomy);
            }
        }
    }
    clean_taxonomy_cache('qw_subject');
}
