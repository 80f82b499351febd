"""People's labels of faulty questions, in the forms of BenchMarker and MMLU-Redux."""

from collections.abc import Iterable

from qwsync.screens.review.outcomes import Item
from qwsync.screens.review.signals import Signal

_GUIDELINES = (
    Signal("clear_language", ("clarity_precision",)),
    Signal("equal_length_options", ("length_balance",)),
    Signal("grammatical_consistency", ("grammatical_parallel",)),
    Signal("plausible_distractors", ("plausibility",)),
    Signal("single_best_answer", ("single_correct_answer",)),
)
_ERROR_TYPES = (
    Signal("wrong_groundtruth", disputes=("choice",)),
    Signal("no_correct_answer", disputes=("none",)),
    Signal("multiple_correct_answers", ("single_correct_answer",)),
    Signal("bad_question_clarity", ("clarity_precision",)),
    Signal("bad_options_clarity", ("clarity_precision",)),
)
SIGNALS = {signal.name: signal for signal in (*_GUIDELINES, *_ERROR_TYPES)}


def labels_of(item: Item) -> dict[str, bool]:
    """Whether the question has each fault that it was judged on."""
    labels: dict[str, bool] = {}
    for column, text in (item.context.extras or {}).items():
        group, _, name = column.partition(".")
        value = text.lower()
        if group != "labels":
            continue
        if name == "error_type":
            # A question with one fault was not judged on the others.
            is_ok = value == "ok"
            labels |= {signal.name: False for signal in _ERROR_TYPES} if is_ok else {value: True}
        elif value in ("true", "false"):
            labels[name] = value == "true"
    return labels


def label_names(items: Iterable[Item]) -> list[str]:
    """Every label, if any of them is one that a check covers."""
    names = {name for item in items for name in labels_of(item)}
    return sorted(names) if names & SIGNALS.keys() else []
