<?php
// Stores $question exactly as given, and ends with a save so that the plugin indexes it.

kses_remove_filters();
remove_all_filters('title_save_pre');
remove_all_filters('content_save_pre');
add_filter('wp_insert_post_empty_content', '__return_false');

$checked = function ($result) {
    return is_wp_error($result) ? WP_CLI::error($result) : $result;
};

$id = $checked(wp_insert_post(wp_slash([
    'post_type' => 'qw_question',
    'post_status' => 'draft',
    'post_title' => $question['stem'],
    'post_content' => $question['stem'],
    'meta_input' => $question['meta'],
]), true));
foreach ($question['terms'] as $taxonomy => $slugs) {
    $checked(wp_set_object_terms($id, $slugs, $taxonomy));
}
if ($question['status'] === 'trash') {
    wp_trash_post($id);
} else {
    // Without a date to come, WordPress would publish a scheduled post at once.
    $date = gmdate('Y-m-d H:i:s', time() + YEAR_IN_SECONDS);
    $schedule = ['post_date' => $date, 'post_date_gmt' => $date, 'edit_date' => true];
    $change = ['ID' => $id, 'post_status' => $question['status']];
    $checked(wp_update_post($change + ($question['status'] === 'future' ? $schedule : []), true));
}
fwrite(STDOUT, "\ncreated $id\n");
