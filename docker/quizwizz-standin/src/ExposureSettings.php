<?php

namespace QuizWizz;

/** What the quiz builder offers when a request leaves something out. */
final class ExposureSettings
{
    public static function get(): array
    {
        return ['lang' => 'en', 'difficulty' => 'prog', 'type' => 'mixed', 'count' => 10];
    }
}
