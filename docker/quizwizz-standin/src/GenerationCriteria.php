<?php

namespace QuizWizz;

/** A request for a quiz. With no categories it draws on the whole language. */
final class GenerationCriteria
{
    private function __construct(
        public readonly string $lang,
        public readonly string $difficulty,
        public readonly string $type,
        public readonly int $count,
        public readonly array $categories,
    ) {
    }

    public static function from_array(array $request, array $settings): self
    {
        $request += $settings;
        return new self(
            $request['lang'],
            $request['difficulty'],
            $request['type'],
            (int) $request['count'],
            array_values($request['categories'] ?? []),
        );
    }
}
