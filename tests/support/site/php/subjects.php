<?php
// A small tree of subjects with descriptions and meta, and questions of several statuses in it.

remove_all_filters('pre_term_description');
$tree = [
    'science' => ['Science', null, ''],
    'math' => ['Math &amp; logic', 'science', "Sums and \\frac{1}{2} 😀"],
    'algebra' => ['Algebra', 'math', ''],
    'art' => ['Art&#039;s', null, '<em>Artists</em> & their \\ works'],
    'optics' => ['Optics', null, ''],
    'empty' => ['Empty', null, ''],
];
foreach ($tree as $slug => [$name, $parent, $description]) {
    $given = ['slug' => $slug, 'parent' => $ids[$parent] ?? 0, 'description' => $description];
    $ids[$slug] = wp_insert_term($name, 'qw_subject', wp_slash($given))['term_id'];
}
add_term_meta($ids['math'], 'icon', wp_slash(['path' => 'C:\\é.png']));
add_term_meta($ids['math'], 'icon', 'a second row');

$posts = [
    ['publish', 'math'], ['publish', 'algebra'], ['trash', 'math'], ['publish', 'art'],
    ['publish', 'art'], ['draft', 'optics'], ['auto-draft', 'math'],
];
foreach ($posts as $number => [$status, $slug]) {
    $stem = "What follows $number?";
    $id = wp_insert_post([
        'post_type' => 'qw_question', 'post_status' => $status, 'post_title' => $stem, 'post_content' => $stem,
        'meta_input' => ['qw_type' => 'multiple', 'qw_choices' => ['one more', 'none'], 'qw_correct_idx' => 0, 'qw_lang' => 'en'],
    ]);
    wp_set_object_terms($id, [$ids[$slug]], 'qw_subject');
    wp_set_object_terms($id, 'easy', 'qw_difficulty');
    wp_update_post(['ID' => $id]);
}
$wpdb->query("UPDATE $wpdb->posts SET post_date = '2025-03-01 09:00:00'");
