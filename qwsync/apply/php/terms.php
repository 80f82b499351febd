<?php
// Subjects and difficulties.

// On a subject that a plan created: that plan's id, and the name as it was stored.
const QWSYNC_CREATED_META = '_qwsync_created';

/** Term IDs by taxonomy and slug, and each term's taxonomy by its term_taxonomy_id. */
function qwsync_terms(bool $reload = false): array
{
    global $wpdb;
    static $terms = null;
    if ($terms === null || $reload) {
        $terms = ['by_slug' => [], 'by_taxonomy_id' => []];
        $rows = qwsync_rows(
            "SELECT taxonomy, slug, term_id, term_taxonomy_id FROM $wpdb->terms
            JOIN $wpdb->term_taxonomy USING (term_id)
            WHERE taxonomy IN ('qw_subject', 'qw_difficulty') ORDER BY term_id DESC"
        );
        foreach ($rows as [$taxonomy, $slug, $term_id, $taxonomy_id]) {
            $terms['by_slug'][$taxonomy][$slug] = (int) $term_id;
            $terms['by_taxonomy_id'][$taxonomy_id] = $taxonomy;
        }
    }
    return $terms;
}

/** Given anything but an integer, WordPress would create a term. */
function qwsync_term_id(string $taxonomy, string $slug): int
{
    $id = qwsync_terms()['by_slug'][$taxonomy][$slug] ?? null;
    if ($id === null) {
        throw new RuntimeException("the site has no $taxonomy term $slug");
    }
    return $id;
}

function qwsync_set_terms(int $id, array $slugs_by_taxonomy): void
{
    foreach ($slugs_by_taxonomy as $taxonomy => $slugs) {
        $term_ids = [];
        foreach ($slugs as $slug) {
            $term_ids[] = qwsync_term_id($taxonomy, $slug);
        }
        $set = qwsync_checked(wp_set_object_terms($id, $term_ids, $taxonomy));
        if (count($set) !== count($term_ids)) {
            throw new RuntimeException("a $taxonomy term of it was deleted");
        }
    }
}

function qwsync_create_difficulty(string $slug): void
{
    if (!isset(qwsync_terms()['by_slug']['qw_difficulty'][$slug])) {
        // If this fails, so does each question that needs the term.
        wp_insert_term(ucfirst($slug), 'qw_difficulty', ['slug' => $slug]);
        qwsync_terms(true);
    }
}

function qwsync_create_subject(string $slug, string $name, string $plan_id): void
{
    if (isset(qwsync_terms()['by_slug']['qw_subject'][$slug])) {
        return;
    }
    try {
        qwsync_require_storable($GLOBALS['wpdb']->terms, 'name', $name);
        // Names are stored escaped, and WordPress would strip what looks like a tag.
        $escaped = wp_slash(htmlspecialchars($name, ENT_NOQUOTES));
        $id = qwsync_checked(wp_insert_term($escaped, 'qw_subject', ['slug' => $slug]))['term_id'];
        $term = get_term($id, 'qw_subject');
        if ($term->slug !== $slug) {
            throw new RuntimeException("WordPress would store it as $term->slug");
        }
        qwsync_checked(update_term_meta($id, QWSYNC_CREATED_META, wp_slash([$plan_id, $term->name])));
    } catch (RuntimeException $error) {
        qwsync_fail("the subject $slug could not be created: {$error->getMessage()}.");
    }
    qwsync_terms(true);
    qwsync_send('subject', [$slug, 'created']);
}

function qwsync_delete_subject(string $slug, string $plan_id): void
{
    $id = qwsync_terms()['by_slug']['qw_subject'][$slug] ?? null;
    $mark = $id ? get_term_meta($id, QWSYNC_CREATED_META, true) : null;
    if (!is_array($mark) || $mark[0] !== $plan_id) {
        return;
    }
    $term = get_term($id, 'qw_subject');
    if (qwsync_is_in_use($term)) {
        $outcome = 'used';
    } elseif ($term->name !== $mark[1] || $term->description !== '' || $term->parent) {
        $outcome = 'edited';
    } else {
        $outcome = wp_delete_term($id, 'qw_subject') === true ? 'deleted' : 'refused';
    }
    qwsync_send('subject', [$slug, $outcome]);
}

function qwsync_is_in_use(WP_Term $term): bool
{
    global $wpdb;
    return qwsync_rows("SELECT 1 FROM $wpdb->term_taxonomy WHERE parent = $term->term_id LIMIT 1")
        || qwsync_rows(
            "SELECT 1 FROM $wpdb->term_relationships JOIN $wpdb->posts ON ID = object_id
            WHERE term_taxonomy_id = $term->term_taxonomy_id AND post_status <> 'trash' LIMIT 1 FOR UPDATE"
        );
}

/** Also makes up for a killed run, whose deferred counts died with it. */
function qwsync_count_terms(array $slugs): void
{
    foreach (qwsync_terms(true)['by_slug'] as $taxonomy => $ids) {
        foreach (array_intersect_key($ids, array_flip($slugs)) as $id) {
            wp_update_term_count([get_term($id, $taxonomy)->term_taxonomy_id], $taxonomy);
        }
    }
    wp_defer_term_counting(false);
}
