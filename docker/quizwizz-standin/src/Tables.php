<?php

namespace QuizWizz;

/** The plugin's two tables, and queries that throw where wpdb would return nothing. */
final class Tables
{
    /** For each name that the subject column can have, the property of a term that it holds. */
    private const SUBJECT_COLUMNS = [
        'term_id' => 'term_id',
        'subject_id' => 'term_id',
        'term_taxonomy_id' => 'term_taxonomy_id',
        'subject' => 'slug',
        'slug' => 'slug',
        'subject_slug' => 'slug',
    ];

    public static function index(): string
    {
        return $GLOBALS['wpdb']->prefix . 'qwizz_question_index';
    }

    public static function subjects(): string
    {
        return $GLOBALS['wpdb']->prefix . 'qwizz_question_subjects';
    }

    public static function create(): void
    {
        $charset = $GLOBALS['wpdb']->get_charset_collate();
        self::query('CREATE TABLE IF NOT EXISTS ' . self::index() . " (
            question_id BIGINT UNSIGNED NOT NULL PRIMARY KEY,
            lang VARCHAR(35) NOT NULL DEFAULT '',
            difficulty VARCHAR(20) NOT NULL DEFAULT '',
            type VARCHAR(20) NOT NULL DEFAULT '',
            valid TINYINT(1) NOT NULL DEFAULT 0,
            KEY pool (lang, valid, difficulty, type)
        ) $charset");
        self::query('CREATE TABLE IF NOT EXISTS ' . self::subjects() . " (
            question_id BIGINT UNSIGNED NOT NULL,
            term_id BIGINT UNSIGNED NOT NULL,
            PRIMARY KEY (question_id, term_id),
            KEY term_id (term_id)
        ) $charset");
    }

    /** The subjects table's subject column, and the property of a term that goes in it. */
    public static function subject_column(): array
    {
        static $known = [];
        $table = self::subjects();
        $known[$table] ??= array_column(self::query("SHOW COLUMNS FROM $table"), 'Field');
        foreach (self::SUBJECT_COLUMNS as $column => $property) {
            if (in_array($column, $known[$table], true)) {
                return [$column, $property];
            }
        }
        throw new \RuntimeException("$table has no subject column");
    }

    public static function insert(string $table, string $columns, array $rows): void
    {
        if ($rows) {
            $values = implode(', ', array_map([self::class, 'tuple'], $rows));
            self::query("INSERT INTO $table ($columns) VALUES $values");
        }
    }

    public static function tuple(array $values): string
    {
        $placeholders = array_map(fn ($value) => is_int($value) ? '%d' : '%s', $values);
        return $GLOBALS['wpdb']->prepare('(' . implode(', ', $placeholders) . ')', $values);
    }

    public static function query(string $sql): array
    {
        global $wpdb;
        $was_quiet = $wpdb->suppress_errors();
        $outcome = $wpdb->query($sql);
        $wpdb->suppress_errors($was_quiet);
        if ($outcome === false) {
            throw new \RuntimeException($wpdb->last_error ?: 'the query was not run');
        }
        return $wpdb->last_result;
    }
}
