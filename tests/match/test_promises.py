"""What the planner relies on, and the bounds on the work."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qwsync.core.question import Question
from qwsync.match.duplicates import MOST_PAIRS
from qwsync.match.entries import Bank
from qwsync.match.near import candidates
from qwsync.match.pairs import find_pairs, pair_key

WORDS = "river lake Peru Chile longest deepest flows not 1990 2+2 capital north".split()  # noqa: SIM905
ANSWERS = ["Amazon", "The Amazon River", "Titicaca", "4", "True", "False"]


def random_bank(rng, size=14):
    stems = [" ".join(rng.sample(WORDS, rng.randint(2, 5))) for _ in range(size // 2 + 1)]
    return [
        Question(str(n), rng.choice(stems), tuple(rng.sample(ANSWERS, 2)), 0) for n in range(size)
    ]


def stopping(questions):
    pairs = find_pairs(questions)
    return {
        (pair_key(pair.a, pair.b), pair.relation, pair.score)
        for pair in pairs
        if pair.relation in ("near", "conflict")
    }


def test_order_and_extra_copies_change_no_verdict():
    seen = Counter()
    for seed in range(200):
        rng = random.Random(seed)
        bank = random_bank(rng, 10)
        copies = [replace(one, ref=f"copy{n}") for n, one in enumerate(rng.choices(bank, k=5))]
        mixed = rng.sample(bank + copies, len(bank) + len(copies))
        assert stopping(mixed) == stopping(bank), seed
        seen.update(relation for _, relation, _ in stopping(bank))
    assert min(seen["near"], seen["conflict"]) > 20


def test_a_group_is_pairs_with_its_first_member_which_alone_has_other_relations():
    hamlet = Question("1", "Who wrote Hamlet?", ("Shakespeare", "Marlowe"), 0)
    questions = [
        hamlet,
        replace(hamlet, ref="2", choices=("Shakespeare", "Jonson")),
        replace(hamlet, ref="3"),
        replace(hamlet, ref="4", choices=("Jonson", "Kyd")),
        replace(hamlet, ref="5", stem="Hamlet was written by whom?"),
    ]
    assert [(pair.a.ref, pair.b.ref, pair.relation) for pair in find_pairs(questions)] == [
        ("1", "2", "duplicate"),
        ("1", "3", "duplicate"),
        ("1", "4", "conflict"),
        ("1", "5", "near"),
    ]
    assert "near" not in [pair.relation for pair in find_pairs(questions, near=False)]


def word(number):
    return "x" + "".join("bcdfghjklm"[int(digit)] * 2 for digit in f"{number:04}") + "x"


@pytest.mark.parametrize("size", [8, 300])
@pytest.mark.parametrize("relation", ["near", "conflict"])
def test_every_later_question_of_a_crowd_is_paired_but_not_with_all(relation, size):
    def member(n):
        if relation == "conflict":
            return Question(str(n), "Who wrote Faust?", (f"a{n}", "a0"), 0)
        stem = f"{word(n) if n else ''} Which German poet wrote the tragedy Faust in Weimar?"
        return Question(str(n), stem, ("Goethe", "Schiller"), 0)

    questions = [member(n) for n in range(size)]
    if relation == "near":
        random.Random(1).shuffle(questions)
    pairs = find_pairs(questions)
    per_question = Counter(pair.b.ref for pair in pairs if pair.relation == relation)
    assert len(per_question) == size - 1
    assert max(per_question.values()) <= MOST_PAIRS


def test_a_common_answer_does_not_make_the_search_quadratic():
    def offered(size):
        stems = (f"The {word(n % 40)} is near the {word(n // 40)}." for n in range(size))
        bank = Bank([Question("1", stem, ("Yes", "No"), 0) for stem in stems], {})
        return sum(1 for _ in candidates(bank))

    assert offered(4000) < 4000 * 3


TEXT = st.text(
    alphabet=st.sampled_from("aAb 1.-+<>/&;#'!_(²中ि\n\ud800") | st.characters(), max_size=12
)


@settings(max_examples=150)
@given(st.lists(st.tuples(TEXT, TEXT, TEXT), max_size=4))
def test_any_text_gives_well_formed_pairs(texts):
    questions = [
        Question(f"{n}{tail}", stem + tail, tuple(choices), 0)
        for n, (stem, *choices) in enumerate(texts)
        for tail in ("", " river", " long river")
    ]
    for pair in find_pairs(questions):
        assert questions.index(pair.a) < questions.index(pair.b)
        assert 0 < pair.score <= 1
        assert len(pair_key(pair.a, pair.b)) == 16


def test_rivals_have_the_shared_terms_and_another_answer():
    asked = {"Oslo fjord ship": "Fram", "Oslo fjord": "Fram", "Oslo fjord fort": "Akershus"}
    bank = Bank([Question("1", stem, (answer, "x"), 0) for stem, answer in asked.items()], {})
    assert bank.rivals(["oslo", "fjord"], {"fram"}) == (1, 0)
    assert bank.rivals(["oslo", "ship", "fjord"], {"fram"}) == (0, bank.weights["ship"])
    assert bank.rivals(["ship", "oslo"], {"fram"}) == (0, bank.weight(["ship", "oslo"]))
