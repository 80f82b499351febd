"""Choices that refer to statements or to each other."""

import re

from qwsync.core.question import Question

_LABEL = r"\(?(?:[a-h]|[ivx]{1,4}|[1-9])\)?"
_JOIN = r"(?:\s?[,;&]\s?(?:and |or )?| and | or | nor | but not )"
_COMBINATION = re.compile(
    r"(?P<lead>(?:(?:both|either|neither|only|all of|answers?|choices?|options?|statements?) )*)"
    rf"(?P<labels>{_LABEL}(?:{_JOIN}{_LABEL})+)"
    r"(?P<tail>,? only| (?:above|below)| are (?:both |all )?(?:correct|true|right))?\.?",
    re.IGNORECASE,
)
_TRUTHS = re.compile(r"(?:true|false|(?:not )?wrong)(?:, ?(?:true|false|(?:not )?wrong))+\.?", re.I)
_BY_PLACE = re.compile(r"\b(?:the|all|none|both) above\b", re.IGNORECASE)


def combined_choices(question: Question) -> str | None:
    for choice in map(str.strip, question.choices):
        if _COMBINATION.fullmatch(choice) or _TRUTHS.fullmatch(choice):
            return choice
    return None


def order_dependent(question: Question) -> str | None:
    return next(filter(_BY_PLACE.search, question.choices), None)
