<?php

namespace QuizWizz;

final class QuestionSelector
{
    /** The length of the longest quiz that the index can supply. */
    public static function capacity(GenerationCriteria $criteria): int
    {
        $pools = self::pools($criteria);
        if ($criteria->difficulty === 'prog') {
            $easy = $pools['easy'] ?? 0;
            $harder = ($pools['normal'] ?? 0) + ($pools['hard'] ?? 0);
            // Easy and harder questions alternate, starting with an easy one.
            $capacity = min(2 * $easy, 2 * $harder + 1);
        } else {
            $capacity = $pools[$criteria->difficulty] ?? 0;
        }
        return $capacity + (int) setting('QW_STANDIN_CAPACITY_BIAS', 0);
    }

    /** The number of matching questions of each difficulty. */
    private static function pools(GenerationCriteria $criteria): array
    {
        global $wpdb;
        $from = Tables::index() . ' i';
        $where = $wpdb->prepare('i.valid = 1 AND i.lang = %s', $criteria->lang);
        if ($criteria->type !== 'mixed') {
            $where .= $wpdb->prepare(' AND i.type = %s', $criteria->type);
        }
        if ($criteria->categories) {
            // Always by term_id: a selector that fails on another layout is a case worth testing.
            $from .= ' JOIN ' . Tables::subjects() . ' s ON s.question_id = i.question_id'
                . " JOIN $wpdb->terms t ON t.term_id = s.term_id";
            $where .= ' AND t.slug IN ' . Tables::tuple($criteria->categories);
        }
        $rows = Tables::query(
            "SELECT i.difficulty, COUNT(DISTINCT i.question_id) AS size FROM $from"
            . " WHERE $where GROUP BY i.difficulty"
        );
        return array_map('intval', array_column($rows, 'size', 'difficulty'));
    }
}
