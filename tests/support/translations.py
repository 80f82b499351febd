"""The shared bank of translations, and a few questions in several languages."""

import gzip
import json

from qwsync.core.question import Question
from tests.support.benches import post
from tests.support.needs import shared_data


def shared_questions(relative):
    with gzip.open(shared_data(relative), "rt", encoding="utf-8") as lines:
        return [
            Question(
                one["id"],
                one["stem"],
                tuple(one["choices"]),
                one["correct_idx"],
                lang=one.get("lang", "en"),
                difficulty=one.get("difficulty"),
            )
            for one in map(json.loads, lines)
        ]


def planted():
    return json.loads(shared_data("translations/expected.json").read_text("utf-8"))


def f1(found, wanted):
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def asked(stem, choices="a|b", lang="en", ref="1", key=0, **fields):
    return Question(ref, stem, tuple(choices.split("|")), key, lang=lang, **fields)


def saying(post_id, text, **changes):
    """A post with one of the texts below."""
    return post(post_id, stem=text[0], choices=tuple(text[1].split("|")), **changes)


RIVER = {
    "en": ("Which river flows through Vienna and Budapest?", "Danube|Rhine|Elbe|Oder"),
    "de": ("Welcher Fluss fließt durch Wien und Budapest?", "Donau|Rhein|Elbe|Oder"),
    "fr": ("Quel est le fleuve qui traverse Vienne et Budapest ?", "Danube|Rhin|Elbe|Oder"),
    "ru": ("Какая река протекает через Вену и Будапешт?", "Дунай|Рейн|Эльба|Одер"),
}
PAINTER = {
    "en": ("Who painted Guernica in 1937?", "Picasso|Matisse|Dalí|Miró"),
    "de": ("Wer hat 1937 das Bild Guernica gemalt?", "Picasso|Matisse|Dalí|Miró"),
    "fr": ("Qui a peint le célèbre tableau Guernica en 1937 ?", "Picasso|Matisse|Dalí|Miró"),
}
