<?php
// Asks the plugin's own code. A check that can't be finished sends its reason, not a figure.

// From 1,000 values on, MariaDB turns an IN list into a join, which here scans the whole table.
const QWSYNC_BLOCK_QUESTIONS = 500;

/**
 * The caller is busy with the rows meanwhile. The answers go last, so that a full pipe cannot
 * keep the database's connection idle until it is lost.
 */
function qwsync_ask_plugin(array $ask): void
{
    $GLOBALS['wpdb']->suppress_errors();
    qwsync_send('asking');
    $answers = [];
    foreach (['rejected' => 'qwsync_ask_validator', 'capacities' => 'qwsync_ask_selector'] as $check => $run) {
        try {
            $answers[] = [$check, $run($ask)];
        } catch (Throwable $error) {
            $answers[] = ['unanswered', [$check, $error->getMessage()]];
        }
    }
    foreach ($answers as [$kind, $data]) {
        qwsync_send($kind, $data);
    }
}

/** Tells the caller, a few times a second at most, that the work goes on. */
function qwsync_keep_alive(): void
{
    static $last = 0;
    if (microtime(true) - $last > 0.2) {
        $last = microtime(true);
        qwsync_send('alive');
    }
}

/** A function that calls a static or an instance method, and throws if any of its queries fails. */
function qwsync_method(string $namespace, string $class, string $method): Closure
{
    $class = ltrim(trim($namespace, '\\') . "\\$class", '\\');
    if (!class_exists($class) || !method_exists($class, $method)) {
        throw new RuntimeException("$class::$method was not found (is the plugin active, and plugin.namespace right?)");
    }
    $owner = (new ReflectionMethod($class, $method))->isStatic() ? $class : qwsync_instance($class);
    return function (...$arguments) use ($owner, $class, $method) {
        global $EZSQL_ERROR; // Unlike last_error, this outlives the next query.
        $EZSQL_ERROR = [];
        try {
            $answer = [$owner, $method](...$arguments);
        } catch (Throwable $error) {
            throw new RuntimeException("$class::$method failed: {$error->getMessage()}");
        }
        if ($EZSQL_ERROR) {
            throw new RuntimeException("$class::$method met a SQL error: {$EZSQL_ERROR[0]['error_str']}");
        }
        return $answer;
    };
}

function qwsync_instance(string $class): object
{
    foreach (['instance', 'get_instance'] as $singleton) {
        if (is_callable([$class, $singleton])) {
            return $class::$singleton();
        }
    }
    return new $class();
}

/** Pairs of a post ID and an error code. */
function qwsync_ask_validator(array $ask): array
{
    $validate = qwsync_method($ask['namespace'], 'QuestionValidator', 'validate_array');
    $rejected = [];
    foreach (qwsync_scanned_questions($ask['json_choices']) as $questions) {
        foreach ($questions as $id => $question) {
            $verdict = $validate($question);
            if ($verdict === false || is_wp_error($verdict)) {
                $rejected[] = [$id, $verdict ? (string) $verdict->get_error_code() : 'false'];
            }
        }
        qwsync_keep_alive();
    }
    return $rejected;
}

/** Pairs of a slug, or null for any subject, and a capacity. */
function qwsync_ask_selector(array $ask): array
{
    global $wpdb;
    $selector = qwsync_method($ask['namespace'], 'QuestionSelector', 'capacity');
    $criteria = qwsync_method($ask['namespace'], 'GenerationCriteria', 'from_array');
    $settings = qwsync_method($ask['namespace'], 'ExposureSettings', 'get')();
    $slugs = array_column(qwsync_rows(
        "SELECT slug FROM $wpdb->terms JOIN $wpdb->term_taxonomy USING (term_id) WHERE taxonomy = 'qw_subject'"
    ), 0);
    $capacities = [];
    foreach (array_merge([null], $slugs) as $slug) {
        $subject = $slug === null ? [] : [$ask['subjects_criterion'] => [$slug]];
        $capacity = $selector($criteria($ask['request'] + $subject, $settings));
        if (!is_numeric($capacity)) {
            throw new RuntimeException('QuestionSelector::capacity returned no number');
        }
        $capacities[] = [$slug, (int) $capacity];
        qwsync_keep_alive();
    }
    return $capacities;
}

/** Yields blocks of published and draft questions by post ID, as the plugin's validator takes them. */
function qwsync_scanned_questions(bool $json_choices): Generator
{
    global $wpdb;
    $last_id = 0;
    // CONCAT hides the index on type, with which every block would sort all questions anew.
    while ($posts = qwsync_rows(
        "SELECT ID, post_title, post_content FROM $wpdb->posts WHERE ID > $last_id
        AND CONCAT(post_type) = 'qw_question' AND post_status IN ('publish', 'draft')
        ORDER BY ID LIMIT " . QWSYNC_BLOCK_QUESTIONS
    )) {
        $ids = implode(',', array_column($posts, 0));
        $meta = qwsync_first_meta($ids);
        $difficulties = qwsync_difficulties($ids);
        $questions = [];
        foreach ($posts as [$last_id, $title, $content]) {
            $stem = preg_match('/\A\s*+\z/u', $content) ? $title : $content;
            $questions[$last_id] = qwsync_question($stem, $meta[$last_id] ?? [], $difficulties[$last_id] ?? [], $json_choices);
        }
        yield $questions;
    }
}

function qwsync_question(string $stem, array $meta, array $difficulties, bool $json_choices): array
{
    $choices = $meta['qw_choices'] ?? '';
    if ($json_choices && is_string($choices) && is_array($list = json_decode($choices))) {
        $choices = $list;
    }
    $key = $meta['qw_correct_idx'] ?? null;
    return [
        'type' => $meta['qw_type'] ?? '',
        'question' => $stem,
        'choices' => $choices,
        'correct_idx' => is_string($key) && preg_match('/\A\s*-?\d+\s*\z/', $key) ? (int) $key : $key,
        'explanation' => $meta['qw_explanation'] ?? '',
        'lang' => $meta['qw_lang'] ?? '',
        'difficulty' => count($difficulties) === 1 ? $difficulties[0] : '',
    ];
}

function qwsync_first_meta(string $ids): array
{
    global $wpdb;
    $meta = [];
    $first = [];
    $rows = qwsync_rows("SELECT meta_id, post_id, meta_key, meta_value FROM $wpdb->postmeta WHERE post_id IN ($ids)");
    foreach ($rows as [$meta_id, $id, $key, $value]) {
        if (strpos((string) $key, 'qw_') === 0 && $meta_id < ($first[$id][$key] ?? INF)) {
            $first[$id][$key] = $meta_id;
            $meta[$id][$key] = is_serialized($value) ? @unserialize(trim($value), ['allowed_classes' => false]) : $value;
        }
    }
    return $meta;
}

function qwsync_difficulties(string $ids): array
{
    global $wpdb;
    $slugs = [];
    $rows = qwsync_rows(
        "SELECT STRAIGHT_JOIN object_id, slug FROM $wpdb->term_relationships
        JOIN $wpdb->term_taxonomy USING (term_taxonomy_id) JOIN $wpdb->terms USING (term_id)
        WHERE taxonomy = 'qw_difficulty' AND object_id IN ($ids)"
    );
    foreach ($rows as [$id, $slug]) {
        $slugs[$id][] = $slug;
    }
    return $slugs;
}
