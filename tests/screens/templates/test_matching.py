import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from qwsync.screens.templates.features import measure
from qwsync.screens.templates.lists import MOST_PHRASES, mine
from qwsync.screens.templates.texts import SubTemplate, Text, cut_template, tokens_of
from qwsync.screens.templates.windows import Matcher

STOCK = "keep revising daily and success will surely follow you everywhere"


def plainly_covered(tokens, pieces):
    covered = set()
    for piece in pieces:
        width = min(5, len(piece.tokens))
        for start in range(len(tokens) - width + 1):
            ours = " ".join(tokens[start : start + width])
            for at in range(len(piece.tokens) - width + 1):
                theirs = " ".join(piece.tokens[at : at + width])
                if 4 * Levenshtein.distance(ours, theirs) <= max(len(ours), len(theirs)):
                    covered.update(range(start, start + width))
    return covered


def covered(matcher, tokens):
    return {at for at, piece in enumerate(matcher.cover(tokens)) if piece}


def words(rng, count, letters="abcdefghijklmnopqrstuvwxyzäя", longest=9):
    return tuple("".join(rng.choices(letters, k=rng.randint(1, longest))) for _ in range(count))


@settings(max_examples=60)
@given(st.integers(), st.sampled_from([3, 40, 200]), st.sampled_from([3, 9, 70]))
def test_the_matcher_covers_what_a_plain_loop_does(seed, count, longest):
    rng = random.Random(seed)
    pieces = [
        SubTemplate(words(rng, rng.choice([4, 5, 9]), longest=longest), "") for _ in range(count)
    ]
    letters = list(" ".join(" ".join(rng.choice(pieces).tokens) for _ in range(4)))
    for _ in range(len(letters) // 4):  # edits that land near the limit
        at = rng.randrange(len(letters))
        letters[at : at + rng.randint(0, 1)] = rng.choice(["", "x", "q"])
    tokens = tokens_of("".join(letters))
    assert covered(Matcher(pieces), tokens) == plainly_covered(tokens, pieces)


@pytest.mark.parametrize("others", [0, 100])
def test_a_quarter_of_the_characters_may_differ_and_no_more(others):
    pieces = [SubTemplate(words(random.Random(n), 5), "") for n in range(others)]
    matcher = Matcher([*pieces, *cut_template("abcd efg hij klm nop", "")])
    assert all(matcher.cover(tokens_of("a1c1 e1g h1j k1m nop")))
    assert not any(matcher.cover(tokens_of("a1c1 e1g h1j k1m n1p")))


def test_a_text_of_many_blocks_is_matched_throughout():
    rng = random.Random(1)
    pieces = [SubTemplate(words(rng, 30, longest=12), "") for _ in range(200)]
    tokens = tuple(token + "x" for piece in pieces[:30] for token in piece.tokens)
    assert len(covered(Matcher(pieces), tokens)) >= len(tokens) - 5


def test_past_the_fuzzy_limit_exact_copies_still_match():
    matcher = Matcher(cut_template(f"An opening sentence comes first. {STOCK}", ""), most_fuzzy=1)
    assert all(matcher.cover(tokens_of(STOCK)))
    assert not any(matcher.cover(tokens_of("keep revizing daily and success")))


def test_a_template_is_cut_at_gaps_and_sentence_ends():
    pieces = cut_template('Well done! It is {x} that "costs 3.5 coins." So Say WE all{y}now', "")
    assert [" ".join(piece.tokens) for piece in pieces] == ["that costs 3 5 coins", "so say we all"]


def test_tokens_ignore_markup_and_keep_vowel_signs():
    assert tokens_of("<p>Straße</p><p>caf&eacute; हिन्दी</p>") == ("strasse", "café", "हिन्दी")


def measured(text, prompt="", template=STOCK):
    texts = [Text("1", "response", text, prompt)]
    return measure(texts, Matcher(cut_template(template, "list")), {})[0]


def test_the_six_features():
    found = measured(
        f"Why do cats purr loudly? {STOCK}. {'zzzzzzzzzzzzzzzzzz ' * 5}", "Why do cats purr loudly?"
    )
    assert found.features == (10, 0.5, 15, 0.75, 5, 0.25)


@pytest.mark.parametrize(
    ("stock", "own", "heavy"), [(10, 0, True), (9, 0, False), (12, 8, True), (12, 9, False)]
)
def test_heavy_needs_ten_covered_tokens_and_at_most_two_fifths_authentic(stock, own, heavy):
    template = " ".join(f"{STOCK} in life".split()[:stock])
    assert measured(f"{template} {'zzzzzzzzzzzzzzzzzz ' * own}", "", template).is_heavy is heavy


def mined(rows):
    texts = [Text(str(n), "response", text, prompt) for n, (prompt, text) in enumerate(rows)]
    return {phrase.wording: phrase.prompts for phrase in mine(texts).get("response", [])}


def test_mining_needs_three_distinct_prompts():
    assert mined((prompt, f"{prompt} {STOCK}") for prompt in "abc") == {STOCK: 3}
    assert mined((prompt, STOCK) for prompt in ["a", "b", "B?", "a"]) == {}
    assert mined([("", STOCK)] * 5) == {}


def test_mining_passes_over_quoted_prompts():
    assert mined((f"{n}: {STOCK}", STOCK) for n in range(5)) == {}


def test_mining_drops_contained_phrases():
    part = " ".join(STOCK.split()[1:8])
    rows = [(f"p{n}", part if n < 5 else STOCK) for n in range(8)]
    assert mined(rows) == {STOCK: 3}


def test_mining_keeps_the_most_frequent():
    rng = random.Random(1)
    phrases = [" ".join(words(rng, 6)) for _ in range(MOST_PHRASES + 20)]
    found = mined([*((p, text) for text in phrases for p in "abc"), ("d", phrases[-1])])
    assert len(found) == MOST_PHRASES
    assert next(iter(found.items())) == (phrases[-1], 4)
