<?php

namespace QuizWizz;

/** The rules, written apart from qwsync's so that each can check the other. */
final class QuestionValidator
{
    public const DIFFICULTIES = ['easy', 'normal', 'hard'];

    /** Returns true, or an error with one code for each kind of fault. */
    public static function validate_array(array $question): bool|\WP_Error
    {
        $type = $question['type'] ?? null;
        $choices = $question['choices'] ?? null;
        $explanation = $question['explanation'] ?? '';
        $lang = $question['lang'] ?? null;
        $is_list = is_array($choices) && array_is_list($choices);
        $passed = [
            'type' => in_array($type, ['multiple', 'boolean'], true),
            'question' => self::is_text($question['question'] ?? null, 2000),
            'choices' => $is_list && self::are_choices($choices, $type),
            'correct_idx' => self::is_index($question['correct_idx'] ?? null, $is_list ? count($choices) : PHP_INT_MAX),
            'explanation' => !is_string($explanation) || mb_strlen($explanation) <= 4000,
            'lang' => is_string($lang) && preg_match('/\A[a-z]{2,3}(-[a-z0-9]{2,8})*\z/i', $lang),
            'difficulty' => in_array($question['difficulty'] ?? null, self::DIFFICULTIES, true),
        ];
        $error = new \WP_Error();
        foreach (array_keys($passed, false, true) as $field) {
            $error->add("qw_invalid_$field", "Invalid $field.");
        }
        return $error->has_errors() ? $error : true;
    }

    public static function is_blank(string $text): bool
    {
        return preg_match('/\A\s*+\z/u', $text) === 1;
    }

    private static function is_text(mixed $value, int $limit): bool
    {
        return is_string($value) && !self::is_blank($value) && mb_strlen($value) <= $limit;
    }

    private static function are_choices(array $choices, mixed $type): bool
    {
        $most = $type === 'boolean' ? 2 : (int) setting('QW_STANDIN_MAX_CHOICES', 8);
        if (count($choices) < 2 || count($choices) > $most) {
            return false;
        }
        $seen = [];
        foreach ($choices as $choice) {
            if (!self::is_text($choice, 1000)) {
                return false;
            }
            $seen[] = mb_strtolower(trim(preg_replace('/\s+/u', ' ', $choice) ?? $choice));
        }
        return count(array_unique($seen)) === count($choices);
    }

    private static function is_index(mixed $value, int $size): bool
    {
        // WordPress gives back every scalar meta value as a string.
        $is_integer = is_int($value) || (is_string($value) && preg_match('/\A\s*-?[0-9]+\s*\z/', $value));
        return $is_integer && (int) $value >= 0 && (int) $value < $size;
    }
}
