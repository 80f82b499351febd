-- The audit's headline figures as rows of (metric, value), worked out without qwsync.
-- It only reads. Needs MariaDB 10.2 or MySQL 8.0; README.md says how to fit it to a site.
--
-- Text is compared as BINARY throughout: to the database 'EN' equals 'en', but not to PHP.

SET SESSION group_concat_max_len = 16777216;

WITH
request AS (
    SELECT CAST('en' AS BINARY) AS lang, 10 AS quiz_size
),

published AS (
    SELECT ID AS question_id FROM wp_posts
    WHERE post_type = 'qw_question' AND post_status = 'publish'
),

subjects AS (
    SELECT t.term_id, x.term_taxonomy_id, t.slug,
           CAST(LOWER(REPLACE(REPLACE(REPLACE(t.name, '&lt;', '<'), '&gt;', '>'), '&amp;', '&'))
                AS BINARY) AS sort_name
    FROM wp_terms t
    JOIN wp_term_taxonomy x ON x.term_id = t.term_id AND x.taxonomy = 'qw_subject'
),

-- term_id is NULL in a row whose subject no longer exists.
subject_rows AS (
    SELECT r.question_id, s.term_id
    FROM wp_qwizz_question_subjects r
    LEFT JOIN subjects s ON s.term_id = r.term_id
),

subject_assignments AS (
    SELECT a.object_id AS question_id, s.term_id
    FROM wp_term_relationships a
    JOIN subjects s ON s.term_taxonomy_id = a.term_taxonomy_id
),

-- Index rows of published questions.
live AS (
    SELECT i.question_id, i.lang, i.type, i.difficulty
    FROM wp_qwizz_question_index i
    JOIN published p ON p.question_id = i.question_id
),

-- Of several meta rows with one key, WordPress reads the first.
field_mismatches AS (
    SELECT question_id FROM live
    WHERE CAST(lang AS BINARY) <> COALESCE((
              SELECT CAST(meta_value AS BINARY) FROM wp_postmeta
              WHERE post_id = live.question_id AND CAST(meta_key AS BINARY) = 'qw_lang'
              ORDER BY meta_id LIMIT 1), '')
       OR CAST(type AS BINARY) <> COALESCE((
              SELECT CAST(meta_value AS BINARY) FROM wp_postmeta
              WHERE post_id = live.question_id AND CAST(meta_key AS BINARY) = 'qw_type'
              ORDER BY meta_id LIMIT 1), '')
       OR CAST(difficulty AS BINARY) <> (
              SELECT IF(COUNT(*) = 1, CAST(MIN(t.slug) AS BINARY), NULL)
              FROM wp_term_relationships a
              JOIN wp_term_taxonomy x ON x.term_taxonomy_id = a.term_taxonomy_id
              JOIN wp_terms t ON t.term_id = x.term_id
              WHERE a.object_id = live.question_id AND x.taxonomy = 'qw_difficulty')
),

-- A question and subject that only one of the two sides has.
subject_mismatches AS (
    SELECT question_id
    FROM (SELECT question_id, term_id, 'row' AS side FROM subject_rows
          UNION ALL
          SELECT question_id, term_id, 'term' FROM subject_assignments) both_sides
    WHERE question_id IN (SELECT question_id FROM live)
    GROUP BY question_id, term_id
    HAVING MIN(side) = MAX(side)
),

pools AS (
    SELECT r.term_id, COUNT(DISTINCT r.question_id) AS size
    FROM subject_rows r
    JOIN live ON live.question_id = r.question_id
    GROUP BY r.term_id
),

pool_bands AS (
    SELECT '20+' AS band, 20 AS smallest, NULL AS largest
    UNION ALL SELECT '10-19', 10, 19
    UNION ALL SELECT '5-9', 5, 9
    UNION ALL SELECT '1-4', 1, 4
    UNION ALL SELECT '0', 0, 0
),

-- The quiz builder trusts the index, so a row counts even when its post is gone.
matching AS (
    SELECT i.question_id,
           CAST(i.difficulty AS BINARY) = 'easy' AS is_easy,
           CAST(i.difficulty AS BINARY) IN ('normal', 'hard') AS is_harder
    FROM wp_qwizz_question_index i
    JOIN request ON CAST(i.lang AS BINARY) = request.lang
    WHERE i.valid <> 0
),

-- Easy and harder questions alternate, starting with an easy one.
matching_by_subject AS (
    SELECT r.term_id, COUNT(*) AS size,
           LEAST(2 * SUM(m.is_easy), 2 * SUM(m.is_harder) + 1) AS capacity
    FROM (SELECT DISTINCT question_id, term_id FROM subject_rows) r
    JOIN matching m ON m.question_id = r.question_id
    GROUP BY r.term_id
),

any_card AS (
    SELECT COALESCE(LEAST(2 * SUM(is_easy), 2 * SUM(is_harder) + 1), 0) AS capacity FROM matching
),

cards AS (
    SELECT s.term_id, s.sort_name, CONVERT(s.slug USING utf8mb4) AS slug, request.quiz_size,
           COALESCE(m.capacity, 0) AS capacity,
           ROW_NUMBER() OVER (
               ORDER BY COALESCE(m.capacity, 0) DESC, COALESCE(m.size, 0) DESC,
                        s.sort_name, s.term_id
           ) AS place
    FROM subjects s
    CROSS JOIN request
    LEFT JOIN matching_by_subject m ON m.term_id = s.term_id
),

figures (metric, value) AS (
    SELECT CAST(CONCAT('count.', post_type, '.', post_status) AS BINARY) AS metric,
           CAST(COUNT(*) AS BINARY)
        FROM wp_posts WHERE post_type IN ('qw_question', 'qw_quiz') GROUP BY metric

    UNION ALL SELECT 'index.rows', COUNT(*) FROM wp_qwizz_question_index
    UNION ALL SELECT 'index.valid_rows', COUNT(*) FROM wp_qwizz_question_index WHERE valid <> 0
    UNION ALL SELECT CAST(CONCAT('index.lang.', lang) AS BINARY) AS metric, COUNT(*)
        FROM wp_qwizz_question_index GROUP BY metric
    UNION ALL SELECT CAST(CONCAT('index.difficulty.', difficulty) AS BINARY) AS metric, COUNT(*)
        FROM wp_qwizz_question_index GROUP BY metric
    UNION ALL SELECT 'subjects.rows', COUNT(*) FROM wp_qwizz_question_subjects

    UNION ALL SELECT 'drift.published_not_indexed', COUNT(*) FROM published
        WHERE question_id NOT IN (SELECT question_id FROM wp_qwizz_question_index)
    UNION ALL SELECT 'drift.indexed_not_published', COUNT(*) FROM wp_qwizz_question_index
        WHERE question_id NOT IN (SELECT question_id FROM published)
    UNION ALL SELECT 'drift.subject_rows_orphan_question', COUNT(*) FROM wp_qwizz_question_subjects
        WHERE question_id NOT IN (SELECT question_id FROM wp_qwizz_question_index)
    UNION ALL SELECT 'drift.field_mismatch', COUNT(*) FROM field_mismatches
    UNION ALL SELECT 'drift.subject_mismatch', COUNT(DISTINCT question_id) FROM subject_mismatches

    UNION ALL SELECT 'subject.terms', COUNT(*) FROM subjects
    UNION ALL SELECT CONCAT('subject.hist.', band), COUNT(sizes.size)
        FROM pool_bands
        LEFT JOIN (SELECT COALESCE(pools.size, 0) AS size
                   FROM subjects LEFT JOIN pools ON pools.term_id = subjects.term_id) sizes
            ON sizes.size >= smallest AND (sizes.size <= largest OR largest IS NULL)
        GROUP BY band

    UNION ALL SELECT 'suff.criteria',
        CONCAT('source=dynamic lang=', lang, ' difficulty=prog type=mixed count=', quiz_size)
        FROM request
    UNION ALL SELECT 'suff.default_lang', lang FROM request
    UNION ALL SELECT 'suff.count_default', quiz_size FROM request
    UNION ALL SELECT 'suff.subjects_advertised', COUNT(*) FROM subjects
    UNION ALL SELECT 'suff.subjects_can_satisfy', COUNT(*) FROM cards WHERE capacity >= quiz_size
    UNION ALL SELECT 'suff.nonempty_but_insufficient', COUNT(*) FROM cards
        WHERE capacity > 0 AND capacity < quiz_size
    UNION ALL SELECT 'suff.zero_capacity', COUNT(*) FROM cards WHERE capacity = 0
    UNION ALL SELECT 'suff.any_capacity', capacity FROM any_card
    UNION ALL SELECT 'suff.any_can_satisfy', IF(capacity >= quiz_size, 'true', 'false')
        FROM any_card CROSS JOIN request
    UNION ALL SELECT 'suff.can_satisfy_slugs',
        CONCAT('[', COALESCE(GROUP_CONCAT(JSON_QUOTE(slug) ORDER BY sort_name, term_id), ''), ']')
        FROM cards WHERE capacity >= quiz_size
    UNION ALL SELECT 'suff.top12_prog_capacity',
        CONCAT('[', COALESCE(GROUP_CONCAT(JSON_ARRAY(slug, capacity) ORDER BY place), ''), ']')
        FROM cards WHERE place <= 12
)

SELECT CONVERT(metric USING utf8mb4) AS metric, CONVERT(value USING utf8mb4) AS value
FROM figures
ORDER BY figures.metric;
