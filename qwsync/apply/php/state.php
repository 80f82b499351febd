<?php
// What a run must know of a site beyond its bench. read.php sends it with the rows.

// On a subject that a plan created: that plan's id, and the name as it was stored.
const QWSYNC_CREATED_META = '_qwsync_created';

function qwsync_extra(): array
{
    global $wpdb;
    $creators = [];
    $marks = qwsync_rows("SELECT term_id, meta_value FROM $wpdb->termmeta WHERE meta_key = '" . QWSYNC_CREATED_META . "'");
    foreach ($marks as [$term_id, $mark]) {
        if (preg_match('/"([0-9a-f]+)"/', (string) $mark, $found)) {
            $creators[] = [(int) $term_id, $found[1]];
        }
    }
    $engine = qwsync_rows(
        'SELECT transactions FROM information_schema.tables JOIN information_schema.engines USING (engine)
        WHERE table_schema = DATABASE() AND table_name = ' . qwsync_list([$wpdb->termmeta])
    );
    return [
        'checksum' => qwsync_checksum(),
        'has_trash' => (bool) EMPTY_TRASH_DAYS,
        'creators' => $creators,
        'termmeta_has_transactions' => ($engine[0][0] ?? '') !== 'NO',
    ];
}

/**
 * Changes when a question appears, disappears, gets another status, or asks something else,
 * and when a saved quiz does. It is a sum over posts, so a run can take its own writes out of it.
 * `$ids` limits it to some questions.
 */
function qwsync_checksum(?array $ids = null): int
{
    global $wpdb;
    $among = $ids === null ? 'IS NOT NULL' : 'IN (' . implode(',', array_merge([0], $ids)) . ')';
    $is_question = "post_type = 'qw_question' AND post_status <> 'auto-draft'";
    [[$posts, $meta]] = qwsync_rows(
        "SELECT (
            SELECT SUM(CRC32(CONCAT(ID, post_status, IF(post_content = '', post_title, post_content))))
            FROM $wpdb->posts WHERE ID $among AND $is_question
        ), (
            SELECT SUM(CRC32(CONCAT(post_id, meta_key, meta_value))) FROM $wpdb->postmeta
            WHERE post_id $among AND meta_key IN ('qw_choices', 'qw_correct_idx', 'qw_lang')
        )"
    );
    $quizzes = $ids !== null ? 0 : qwsync_rows(
        "SELECT SUM(CRC32(CONCAT(ID, post_status, meta_value))) FROM $wpdb->posts JOIN $wpdb->postmeta ON post_id = ID
        WHERE post_type = 'qw_quiz' AND meta_key <> '_edit_lock'"
    )[0][0];
    return (int) $posts + (int) $meta + (int) $quizzes;
}
