"""The shared bank of translations, and a few questions in several languages."""

import gzip
import json
from itertools import combinations

from qwsync import api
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


def scored(found, wanted):
    """Precision, recall and F1."""
    right = len(found & wanted)
    return right / max(len(found), 1), right / len(wanted), 2 * right / (len(found) + len(wanted))


def scores_on_the_shared_bank(embed):
    relative = "translations/bank.jsonl.gz"
    return scores_on(shared_data(relative), shared_questions(relative), planted(), embed)


def scores_on(path, questions, want, embed):
    """A finding about keys is right if it names a question whose key was moved."""
    report, ids = api.languages(path, embed=embed), [one.ref for one in questions]

    def named(refs):
        return [ids[int(ref.rpartition(":")[2]) - 1] for ref in refs]

    def under(rule):
        return [named(one.refs) for one in report.findings if one.rule == rule]

    def pairs(groups):
        return {frozenset(pair) for group in groups for pair in combinations(group, 2)}

    moved = want["wrong_key"].keys()
    keys = {min(moved & set(refs) or refs) for refs in under("translation_key_differs")}
    return {
        "labels": scored({one for (one,) in under("wrong_language")}, set(want["wrong_lang"])),
        "pairs": scored(pairs(map(named, report.groups)), pairs(want["groups"])),
        "keys": scored(keys, set(moved)),
    }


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
