<?php
// Asks the plugin's own code. A check that can't be finished sends its reason, not a figure.

function qwsync_ask_plugin(array $ask): void
{
    $GLOBALS['wpdb']->suppress_errors();
    foreach (['rejected' => 'qwsync_ask_validator', 'capacities' => 'qwsync_ask_selector'] as $check => $run) {
        try {
            $run($ask);
        } catch (Throwable $error) {
            qwsync_send('unanswered', [$check, $error->getMessage()]);
        }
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

function qwsync_ask_validator(array $ask): void
{
    $validate = qwsync_method($ask['namespace'], 'QuestionValidator', 'validate_array');
    foreach (qwsync_scanned_questions($ask['json_choices']) as $questions) {
        $rejected = [];
        foreach ($questions as $id => $question) {
            $verdict = $validate($question);
            if ($verdict === false || is_wp_error($verdict)) {
                $rejected[] = [$id, $verdict ? (string) $verdict->get_error_code() : 'false'];
            }
        }
        qwsync_send('rejected', $rejected);
    }
}

function qwsync_ask_selector(array $ask): void
{
    global $wpdb;
    $selector = qwsync_method($ask['namespace'], 'QuestionSelector', 'capacity');
    $criteria = qwsync_method($ask['namespace'], 'GenerationCriteria', 'from_array');
    $settings = qwsync_method($ask['namespace'], 'ExposureSettings', 'get')();
    $slugs = array_column(qwsync_rows(
        "SELECT slug FROM $wpdb->terms JOIN $wpdb->term_taxonomy USING (term_id) WHERE taxonomy = 'qw_subject'"
    ), 0);
    foreach (array_merge([null], $slugs) as $slug) {
        $subject = $slug === null ? [] : [$ask['subjects_criterion'] => [$slug]];
        $capacity = $selector($criteria($ask['request'] + $subject, $settings));
        if (!is_numeric($capacity)) {
            throw new RuntimeException('QuestionSelector::capacity returned no number');
        }
        qwsync_send('capacity', [$slug, (int) $capacity]);
    }
}
