-- The two tables that QuizWizz adds to WordPress, as qwsync assumes them. For reading, or for
-- building a test database: on a real site the plugin makes them.

-- One row for each published question. The quiz builder draws from the rows with valid = 1.
CREATE TABLE wp_qwizz_question_index (
    question_id BIGINT UNSIGNED NOT NULL PRIMARY KEY,  -- wp_posts.ID; also found as post_id or id
    lang        VARCHAR(35) NOT NULL DEFAULT '',
    difficulty  VARCHAR(20) NOT NULL DEFAULT '',       -- easy, normal or hard
    type        VARCHAR(20) NOT NULL DEFAULT '',       -- multiple or boolean; also found as qtype
    valid       TINYINT(1)  NOT NULL DEFAULT 0,        -- also found as is_valid
    KEY pool (lang, valid, difficulty, type)
) DEFAULT CHARSET = utf8mb4;

-- One row for each subject of each indexed question. The subject is also found as subject_id,
-- as term_taxonomy_id, or as a slug in subject, slug or subject_slug.
CREATE TABLE wp_qwizz_question_subjects (
    question_id BIGINT UNSIGNED NOT NULL,
    term_id     BIGINT UNSIGNED NOT NULL,              -- wp_terms.term_id, taxonomy qw_subject
    PRIMARY KEY (question_id, term_id),
    KEY term_id (term_id)
) DEFAULT CHARSET = utf8mb4;
