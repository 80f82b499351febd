"""Flaws among numeric choices."""

from qwsync.core.question import Question
from qwsync.screens.language.numbers import Quantity, quantity
from qwsync.screens.language.words import language_of


def unordered_numbers(question: Question) -> str | None:
    lang = language_of(question.lang)
    numbers = list(filter(None, (quantity(choice, lang) for choice in question.choices)))
    if len(numbers) < 3 or len({number.unit for number in numbers}) > 1:
        return None
    in_order = sorted(numbers) in (numbers, numbers[::-1])
    return None if in_order else "; ".join(question.choices)


def equivalent_choices(question: Question) -> str | None:
    lang = language_of(question.lang)
    seen: dict[Quantity | str, str] = {}
    for choice in map(str.strip, question.choices):
        value = quantity(choice, lang) or choice
        if value in seen:
            return f"{seen[value]} = {choice}"
        seen[value] = choice
    return None
