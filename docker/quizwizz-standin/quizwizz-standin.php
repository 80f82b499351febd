<?php
/**
 * Plugin Name: QuizWizz stand-in
 * Description: Stores and indexes questions the way qwsync assumes QuizWizz does. For tests only.
 * Version: 1.0.0
 * Requires PHP: 8.1
 */

namespace QuizWizz;

defined('ABSPATH') || exit;

require_once __DIR__ . '/src/ExposureSettings.php';
require_once __DIR__ . '/src/GenerationCriteria.php';
require_once __DIR__ . '/src/QuestionIndex.php';
require_once __DIR__ . '/src/QuestionSelector.php';
require_once __DIR__ . '/src/QuestionValidator.php';
require_once __DIR__ . '/src/Tables.php';

function register_types(): void
{
    $shown = ['show_ui' => true, 'rewrite' => false];
    register_post_type('qw_question', ['label' => 'Questions'] + $shown);
    register_post_type('qw_quiz', ['label' => 'Quizzes'] + $shown);
    register_taxonomy('qw_difficulty', 'qw_question', ['label' => 'Difficulties'] + $shown);
    register_taxonomy('qw_subject', 'qw_question', ['label' => 'Subjects', 'hierarchical' => true] + $shown);
}

function activate(): void
{
    register_types();
    Tables::create();
    foreach (QuestionValidator::DIFFICULTIES as $slug) {
        if (!term_exists($slug, 'qw_difficulty')) {
            wp_insert_term(ucfirst($slug), 'qw_difficulty', ['slug' => $slug]);
        }
    }
}

/** The value of a wp-config.php constant that makes the stand-in misbehave on purpose. */
function setting(string $constant, mixed $default): mixed
{
    return defined($constant) ? constant($constant) : $default;
}

register_activation_hook(__FILE__, __NAMESPACE__ . '\activate');
add_action('init', __NAMESPACE__ . '\register_types');

// Trashing is a save too. A change of meta or terms alone is not, and leaves the index stale.
add_action('save_post_qw_question', function (int $id): void {
    if (!setting('QW_STANDIN_NO_INDEXING', false)) {
        QuestionIndex::refresh([$id]);
    }
});

add_action('deleted_post_qw_question', fn (int $id) => QuestionIndex::remove([$id]));

add_action('delete_qw_subject', function ($id, $taxonomy_id, \WP_Term $term): void {
    QuestionIndex::remove_subject($term);
}, 10, 3);

if (defined('WP_CLI') && WP_CLI) {
    \WP_CLI::add_command(
        'qwizz reindex',
        fn () => \WP_CLI::success(sprintf('Indexed %d questions.', QuestionIndex::rebuild())),
        ['shortdesc' => 'Rebuilds the question index and the subject rows.']
    );
}
