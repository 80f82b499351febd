"""Measure what covers each text, and decide without labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from qwsync.screens.templates.lists import Phrase
from qwsync.screens.templates.texts import STEM, SubTemplate, Text, cut_sentences
from qwsync.screens.templates.windows import Cover, Matcher

HEAVY_AUTHENTIC_SHARE = 0.4  # at most
HEAVY_COVERED = 10  # tokens, at least
ECHO_AUTHENTIC = 4  # tokens, fewer than
MOST_FUZZY_WINDOWS = 4_000  # of a prompt, and of a kind's mined phrases


class Features(NamedTuple):
    not_template_count: int
    not_template_share: float
    not_prompt_count: int
    not_prompt_share: float
    authentic_count: int
    authentic_share: float


class Span(NamedTuple):
    start: int  # in tokens
    end: int
    origin: str


@dataclass(frozen=True, slots=True)
class TextCoverage:
    features: Features
    spans: tuple[Span, ...]  # what templates cover
    is_heavy: bool  # by the fixed rule
    is_heavy_by_list: bool  # the same without mined phrases, which change from run to run
    echoes_prompt: bool


def measure(
    texts: Sequence[Text], listed: Matcher, mined: Mapping[str, Sequence[Phrase]]
) -> list[TextCoverage]:
    """One measure for each text."""

    @lru_cache(maxsize=1)
    def of_kind(kind: str) -> Matcher:
        # Honest stems share their frames: "Which of the following is not a".
        phrases = () if kind == STEM else mined.get(kind, ())
        return Matcher((phrase.piece for phrase in phrases), MOST_FUZZY_WINDOWS)

    @lru_cache(maxsize=1)
    def of_prompt(prompt: str) -> Matcher:
        return Matcher(cut_sentences(prompt, "the prompt"), MOST_FUZZY_WINDOWS)

    distinct = {(text.kind, text.prompt, text.text): text.tokens for text in texts}
    measures = {}
    # In this order each matcher is built once, and only one of a sort is held.
    for key, tokens in sorted(distinct.items()):
        kind, prompt, _ = key
        by_list = listed.cover(tokens)
        by_template = of_kind(kind).cover(tokens, by_list)
        measures[key] = _measure(by_list, by_template, of_prompt(prompt).cover(tokens))
    return [measures[text.kind, text.prompt, text.text] for text in texts]


def _measure(by_list: Cover, by_template: Cover, by_prompt: Cover) -> TextCoverage:
    features, size = _features(by_template, by_prompt), len(by_list)
    is_mostly_prompt = 2 * features.not_prompt_count <= size
    return TextCoverage(
        features,
        tuple(_spans(by_template)),
        is_heavy=_is_heavy(features, size),
        is_heavy_by_list=_is_heavy(_features(by_list, by_prompt), size),
        echoes_prompt=is_mostly_prompt and features.authentic_count < ECHO_AUTHENTIC,
    )


def _features(by_template: Cover, by_prompt: Cover) -> Features:
    size = len(by_template)
    by_either = [one or other for one, other in zip(by_template, by_prompt, strict=True)]
    template, prompt, either = (cover.count(None) for cover in (by_template, by_prompt, by_either))
    return Features(template, template / size, prompt, prompt / size, either, either / size)


def _is_heavy(features: Features, size: int) -> bool:
    covered = size - features.not_template_count
    return features.authentic_share <= HEAVY_AUTHENTIC_SHARE and covered >= HEAVY_COVERED


def _spans(cover: Cover) -> Iterator[Span]:
    start = 0
    for origin, members in groupby(cover, key=_origin):
        end = start + len(list(members))
        if origin:
            yield Span(start, end, origin)
        start = end


def _origin(piece: SubTemplate | None) -> str | None:
    return piece.origin if piece else None
