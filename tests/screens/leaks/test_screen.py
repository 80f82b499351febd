import random
from collections import Counter
from dataclasses import replace
from statistics import NormalDist, fmean, pvariance

import pytest

from qwsync.core.question import Question
from qwsync.core.report import Results
from qwsync.screens.english import STOPLIST, content_words, fold
from qwsync.screens.leaks.screen import screen_leaks

WORDS = {
    "en": "river stone cloud Paris motion 42 kindness forest oak the harbour",
    "de": "Fluss Stein Wolke größer über Bäume 42 und Straße der",
    "zh": "长江 石头山 白云飘飘 北京大学 42 森林 海",
}


def fair(count, lang="en", sizes=(4,), seed=0, **fields):
    """Questions whose keys are drawn at random."""
    rng, words = random.Random(seed), WORDS.get(lang, WORDS["en"]).split()

    def text():
        return " ".join(rng.choices(words, k=rng.randint(1, 4)))

    questions = []
    for number in range(count):
        choices = tuple(text() for _ in range(rng.choice(sizes)))
        key = rng.randrange(len(choices))
        questions.append(Question(f"{lang}:{seed}:{number}", text(), choices, key, lang=lang))
    return [replace(question, **fields) for question in questions]


def rekeyed(questions, pick):
    return [
        replace(one, correct_idx=one.choices.index(pick(one.choices, key=len))) for one in questions
    ]


def screen(questions, **options):
    results = Results()
    screen_leaks(questions, results, **options)
    assert not results.metrics.keys() & results.not_evaluated.keys()
    return results


def test_words_are_read_in_any_script():
    assert 120 <= len(STOPLIST) <= 340
    assert content_words("The 3 o'clock Trains, é x_ray", STOPLIST) == ["clock", "Trains", "ray"]
    assert content_words("gro\u0308ßer हिन्दी 北京大学", frozenset()) == [
        "größer",
        "हिन्दी",
        "北京大学",
    ]
    folded = [fold(word) for word in ("Cities", "ties", "gas", "glass", "Cats")]
    assert folded == ["city", "tie", "gas", "glass", "cat"]


@pytest.mark.parametrize("seed", range(8))
def test_figures_equal_their_definitions_with_2_to_8_choices(seed):
    questions = fair(60, sizes=range(2, 9), seed=seed)
    m = screen(questions).metrics
    for key, value_of in [
        ("chars", lambda choice, place: len(choice)),
        ("position.a", lambda choice, place: place == 0),
        ("position.f", lambda choice, place: place == 5),
    ]:
        terms = []
        for one in questions:
            values = [int(value_of(choice, place)) for place, choice in enumerate(one.choices)]
            if pvariance(values):
                terms.append((values[one.correct_idx] - fmean(values)) / pvariance(values) ** 0.5)
        assert m[f"leak.{key}.z"] == pytest.approx(sum(terms) / len(terms) ** 0.5, abs=1e-4)
    gaps = [len(one.answer) - fmean(map(len, one.wrong_choices)) for one in questions]
    assert m["leak.chars.gap"] == pytest.approx(fmean(gaps), abs=1e-4)
    assert m["leak.chance"] == pytest.approx(fmean(1 / len(q.choices) for q in questions), abs=1e-4)
    assert m["leak.z_limit"] == pytest.approx(NormalDist().inv_cdf(1 - 0.005 / 15), abs=1e-4)


@pytest.mark.parametrize("lang", ["en", "de", "zh"])
@pytest.mark.parametrize("size", [2, 3, 5, 8])
def test_a_fair_set_passes_and_a_long_key_leaks(lang, size):
    questions = fair(120, lang, sizes=(size,))
    assert screen(questions).metrics["leak.verdict"] == "ok"
    results = screen(rekeyed(questions, max))
    assert results.metrics["leak.chars.verdict"] == results.metrics["leak.verdict"] == "leak"
    assert results.metrics["leak.guesser.score"] > 0.8
    english_only = {"leak.abstract.z", "leak.proper.verdict", "leak.chars.line"}
    assert english_only <= (results.metrics if lang == "en" else results.not_evaluated).keys()


def test_a_finding_says_what_the_trick_earns_and_where():
    questions = [Question(str(n), "?", ("b" * (9 + n), "a", "c" * 9), 1) for n in range(30)]
    findings = {finding.rule: finding for finding in screen(questions).findings}
    assert "the shortest choice scores 100%; chance is 33%" in findings["leak_chars"].message
    assert findings["leak_chars"].refs == tuple(map(str, range(29, 19, -1)))
    assert "place b scores 100%" in findings["leak_position"].message
    assert {finding.severity for finding in findings.values()} == {"error"}


@pytest.mark.parametrize(("min_edge", "verdict"), [(0.10, "leak"), (0.11, "slight")])
def test_the_edge_parts_slight_from_leak(min_edge, verdict):
    keys = [0] * 140 + [1] * 87 + [2] * 87 + [3] * 86
    results = screen([Question("1", "?", tuple("wxyz"), key) for key in keys], min_edge=min_edge)
    assert results.metrics["leak.verdict"] == verdict
    assert len(results.findings) == (verdict == "leak")
    assert "different sets" in results.not_evaluated["leak.guesser.score"]


def test_equal_fractions_do_not_count_as_varying():
    choices = [f"river {word}a {word}b {word}c {word}d" for word in ("oak", "elm", "ash")]
    results = screen([Question("1", "river?", tuple(choices), 0, ordered=False)] * 30)
    assert (results.metrics["leak.echo.z"], results.metrics["leak.verdict"]) == (0, "ok")


def test_under_20_questions_there_are_figures_but_no_verdict():
    questions = rekeyed(fair(20), max)
    assert screen(questions).metrics["leak.verdict"] == "leak"
    results = screen(questions[:19])
    assert results.metrics["leak.chars.z"] > 4
    assert not results.findings
    assert not [key for key in results.metrics if key.endswith(".verdict")]
    assert "20" in results.not_evaluated["leak.verdict"]


def test_true_false_and_broken_questions_are_counted_but_not_judged():
    questions = [Question("1", "?", ("Wahr", "Falsch"), int(n >= 30)) for n in range(40)]
    questions += [Question("2", "?", ("a", "b"), None), Question("3", "?", ("a",), 0)]
    questions.append(Question("4", "?", tuple(map(str, range(27))), 0))
    results = screen(questions)
    counts = [results.metrics[f"leak.{key}"] for key in ("items", "true_false", "left_out")]
    assert counts == [0, 40, 3]
    assert results.metrics["leak.true_share"] == 0.75
    assert "no multiple-choice" in results.not_evaluated["leak.verdict"]


def test_places_count_only_where_the_source_gives_an_order():
    apart = [
        replace(one, choices=(one.answer, *one.wrong_choices), correct_idx=0, ordered=False)
        for one in fair(200)
    ]
    results = screen(apart)
    assert results.metrics["leak.verdict"] == "ok"
    assert results.metrics["leak.guesser.score"] < 0.35
    assert "no order" in results.not_evaluated["leak.position.verdict"]
    ordered = fair(40, seed=1)
    share = Counter(one.correct_idx for one in ordered)[0] / 40
    assert screen(apart + ordered).metrics["leak.position.a"] == share


def test_one_bad_import_is_named_though_the_bank_passes():
    bad = rekeyed(fair(30, seed=1, source="pack.csv", subjects=("art", "all")), max)
    results = screen(fair(900, source="old.csv", subjects=("all",)) + bad)
    assert results.metrics["leak.verdict"] != "leak"
    assert results.metrics["leak.sources_leaking"] == ["pack.csv"]
    assert results.metrics["leak.subjects_leaking"] == ["art"]
    assert {finding.severity for finding in results.findings} == {"warning"}


def test_each_language_is_judged_apart_and_the_verdict_is_the_worst():
    english = fair(200) + fair(100, "en-GB", seed=2)
    results = screen(english + rekeyed(fair(40, "de"), max) + fair(3, None))
    m = results.metrics
    assert (m["leak.lang"], m["leak.items"], m["leak.without_verdict"]) == ("en", 343, 3)
    assert (
        m["leak.chars.z"] == m["leak.by_lang.en.chars.z"] == screen(english).metrics["leak.chars.z"]
    )
    assert (m["leak.by_lang.en.verdict"], m["leak.by_lang.de.verdict"]) == ("ok", "leak")
    assert m["leak.verdict"] == "leak"
    assert "leak.by_lang.unknown.verdict" in results.not_evaluated
    assert all("language: de" in finding.message for finding in results.findings)


def test_the_order_of_the_questions_changes_no_figure():
    questions = fair(300, sizes=(3, 4, 5))
    assert screen(questions).metrics == screen(questions[::-1]).metrics
