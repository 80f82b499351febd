<?php
// Makes each of $edits as an editor would, and prints the IDs of their posts.

kses_remove_filters();
$ids = [];
foreach ($edits as $edit) {
    $post = ['post_type' => 'qw_question', 'post_status' => 'draft', 'post_title' => 'New'];
    $ids[] = $id = $edit['id'] ?? wp_insert_post($post);
    $status = $edit['status'] ?? null;
    if ($status === 'trash' || $status === 'deleted') {
        $status === 'trash' ? wp_trash_post($id) : wp_delete_post($id, true);
        continue;
    }
    foreach (['type', 'choices', 'correct_idx', 'explanation', 'lang'] as $name) {
        isset($edit[$name]) && update_post_meta($id, "qw_$name", wp_slash($edit[$name]));
    }
    foreach (['difficulty' => 'qw_difficulty', 'subjects' => 'qw_subject'] as $name => $taxonomy) {
        isset($edit[$name]) && wp_set_object_terms($id, $edit[$name], $taxonomy);
    }
    $stem = $edit['stem'] ?? null;
    $columns = ['ID' => $id, 'post_title' => $stem, 'post_content' => $stem, 'post_status' => $status];
    wp_update_post(wp_slash(array_filter($columns)));
}
echo json_encode($ids);
