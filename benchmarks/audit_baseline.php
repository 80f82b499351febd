<?php
// The audit that a careful operator writes by hand: batches with primed caches, the plugin's
// validator, fingerprints, and counts and capacity by SQL.

global $wpdb;
$index = "{$wpdb->prefix}qwizz_question_index";
$subjects = "{$wpdb->prefix}qwizz_question_subjects";
$figures = ['scanned' => 0, 'invalid' => 0, 'empty_explanation' => 0];
$fingerprints = [];

$all = get_posts([
    'post_type' => 'qw_question',
    'post_status' => ['publish', 'draft'],
    'fields' => 'ids',
    'orderby' => 'none',
    'numberposts' => -1,
]);
// Just under 1,000, from where MariaDB plans an IN list badly, to the baseline's cost.
foreach (array_chunk($all, 999) as $ids) {
    $posts = get_posts([
        'post_type' => 'qw_question',
        'post_status' => ['publish', 'draft'],
        'post__in' => $ids,
        'orderby' => 'none',
        'numberposts' => count($ids),
    ]);
    foreach ($posts as $post) {
        $stem = trim($post->post_content) !== '' ? $post->post_content : $post->post_title;
        $levels = get_the_terms($post, 'qw_difficulty') ?: [];
        $question = ['question' => $stem, 'difficulty' => count($levels) === 1 ? $levels[0]->slug : ''];
        foreach (['type', 'choices', 'correct_idx', 'explanation', 'lang'] as $field) {
            $question[$field] = get_post_meta($post->ID, "qw_$field", true);
        }
        $figures['scanned']++;
        $figures['invalid'] += (int) is_wp_error(QuizWizz\QuestionValidator::validate_array($question));
        $figures['empty_explanation'] += (int) (trim($question['explanation']) === '');
        $words = preg_replace('/[^\p{L}\p{M}\p{N}]+/u', ' ', mb_strtolower(wp_strip_all_tags($stem)));
        $fingerprints[sha1(trim($words))][] = $post->ID;
    }
    wp_cache_flush();
}
$figures['duplicate_groups'] = count(array_filter($fingerprints, fn ($ids) => count($ids) > 1));
$figures['statuses'] = wp_count_posts('qw_question');
$figures['index'] = $wpdb->get_results("SELECT lang, difficulty, COUNT(*) FROM $index GROUP BY 1, 2");
$figures['not_indexed'] = (int) $wpdb->get_var(
    "SELECT COUNT(*) FROM $wpdb->posts LEFT JOIN $index ON question_id = ID
    WHERE post_type = 'qw_question' AND post_status = 'publish' AND question_id IS NULL"
);
$figures['playable'] = count($wpdb->get_col(
    "SELECT term_id FROM $subjects JOIN $index USING (question_id) WHERE valid AND lang = 'en'
    GROUP BY term_id HAVING SUM(difficulty = 'easy') >= 5 AND SUM(difficulty <> 'easy') >= 5"
));
echo json_encode($figures), "\n";
