<?php

namespace QuizWizz;

/** Keeps one index row for each published question, and one subject row for each of its subjects. */
final class QuestionIndex
{
    private const BATCH = 1000;

    public static function refresh(array $ids): void
    {
        [$subject_column, $term_property] = Tables::subject_column();
        $terms = self::terms($ids);
        $index_rows = [];
        $subject_rows = [];
        foreach ($ids as $id) {
            $post = get_post($id);
            if ($post?->post_status !== 'publish') {
                continue;
            }
            $index_rows[] = self::index_row($post, array_column($terms[$id]['qw_difficulty'] ?? [], 'slug'));
            foreach (array_unique(array_column($terms[$id]['qw_subject'] ?? [], $term_property)) as $subject) {
                $subject_rows[] = [$id, $subject];
            }
        }
        self::remove($ids);
        Tables::insert(Tables::index(), 'question_id, lang, difficulty, type, valid', $index_rows);
        Tables::insert(Tables::subjects(), "question_id, $subject_column", $subject_rows);
    }

    public static function remove(array $ids): void
    {
        foreach ([Tables::index(), Tables::subjects()] as $table) {
            Tables::query("DELETE FROM $table WHERE question_id IN " . Tables::tuple($ids));
        }
    }

    public static function remove_subject(\WP_Term $term): void
    {
        [$column, $property] = Tables::subject_column();
        $GLOBALS['wpdb']->delete(Tables::subjects(), [$column => $term->$property]);
    }

    /** Returns the number of questions indexed. */
    public static function rebuild(): int
    {
        global $wpdb;
        Tables::query('START TRANSACTION');
        Tables::query('DELETE FROM ' . Tables::index());
        Tables::query('DELETE FROM ' . Tables::subjects());
        $ids = $wpdb->get_col(
            "SELECT ID FROM $wpdb->posts WHERE post_type = 'qw_question' AND post_status = 'publish' ORDER BY ID"
        );
        foreach (array_chunk(array_map('intval', $ids), self::BATCH) as $batch) {
            _prime_post_caches($batch, update_term_cache: false);
            self::refresh($batch);
            wp_cache_flush_runtime();
        }
        Tables::query('COMMIT');
        return count($ids);
    }

    /** The terms of some posts, by post ID and then by taxonomy. */
    private static function terms(array $ids): array
    {
        global $wpdb;
        $rows = Tables::query(
            "SELECT r.object_id, x.taxonomy, x.term_taxonomy_id, t.term_id, t.slug
            FROM $wpdb->term_relationships r
            JOIN $wpdb->term_taxonomy x ON x.term_taxonomy_id = r.term_taxonomy_id
            JOIN $wpdb->terms t ON t.term_id = x.term_id
            WHERE r.object_id IN " . Tables::tuple($ids) . ' ORDER BY t.term_id'
        );
        $terms = [];
        foreach ($rows as $row) {
            $terms[$row->object_id][$row->taxonomy][] = $row;
        }
        return $terms;
    }

    private static function index_row(\WP_Post $post, array $difficulties): array
    {
        $meta = fn (string $name) => get_post_meta($post->ID, "qw_$name", true);
        $choices = $meta('choices');
        $question = [
            'type' => $meta('type'),
            'question' => QuestionValidator::is_blank($post->post_content) ? $post->post_title : $post->post_content,
            'choices' => is_string($choices) ? json_decode($choices) : $choices,
            'correct_idx' => $meta('correct_idx'),
            'explanation' => $meta('explanation'),
            'lang' => $meta('lang'),
            'difficulty' => count($difficulties) === 1 ? $difficulties[0] : null,
        ];
        return [
            $post->ID,
            self::cell($question['lang'], 35),
            self::cell($difficulties[0] ?? '', 20),
            self::cell($question['type'], 20),
            (int) (QuestionValidator::validate_array($question) === true),
        ];
    }

    private static function cell(mixed $value, int $width): string
    {
        return is_string($value) ? mb_substr($value, 0, $width) : '';
    }
}
