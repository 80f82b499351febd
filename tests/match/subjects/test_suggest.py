"""Which subjects are suggested, from names and from filed questions."""

import random

import numpy as np
import pytest

from benchmarks import suggest as benchmark
from qwsync.core.question import Question
from qwsync.match.subjects import learner
from qwsync.match.subjects.suggest import Branch, suggest
from tests.support.needs import shared_data

TREE = {
    "history": Branch("History"),
    "kings": Branch("Kings", "history"),
    "wwi": Branch("World War I", "history"),
    "wwii": Branch("World War II", "history"),
    "presidents": Branch("Presidents", "history"),
    "vice": Branch("Vice Presidents", "history"),
    "geography": Branch("Geography"),
    "italy": Branch("Italy", "geography"),
    "mexico": Branch("Mexico", "geography"),
    "screen": Branch("Film & TV"),
    "directors": Branch("Directors", "screen"),
    "film": Branch("Film"),
    "sports": Branch("Sports"),
    "cooking": Branch("Cooking"),
}
WORDS = {
    "sports": "goal referee league stadium striker trophy umpire marathon".split(),  # noqa: SIM905
    "cooking": "oven flour sauce simmer garlic pastry butter whisk".split(),  # noqa: SIM905
    "history": "empire treaty dynasty siege crusade armada charter revolt".split(),  # noqa: SIM905
    "kings": "throne crown sceptre heir regent coronation palace reign".split(),  # noqa: SIM905
}


def ask(stem, *subjects, answer="Yes"):
    return Question(stem, stem, (answer, "No"), 0, subjects=subjects)


def filed(subject, count=30):
    rng = random.Random(subject)
    return [
        ask(f"Is {' '.join(rng.sample(WORDS[subject], 4))} {n}?", subject) for n in range(count)
    ]


def subjects_for(question, *others, tree=TREE):
    found = suggest([question, ask("Who was the king then?", "wwi"), *others], tree)
    return sorted(one.subject for one in found if one.question is question)


@pytest.mark.parametrize(
    ("stem", "own", "expected"),
    [
        ("Which king lost at Hastings?", "history", ["kings"]),
        ("Who was King of Spain in 1600?", "history", ["kings"]),
        ("When did Martin Luther King speak?", "history", []),
        ("Who voiced Scar, the king's brother?", "screen", []),
        ("When did WWII end?", "history", ["wwii"]),
        ("When did the First World War end?", "history", ["wwi"]),
        ("Who was the first vice president?", "history", ["vice"]),
        ("Which president met the king?", "history", ["kings", "presidents"]),
        ("Which Italian city has canals?", "geography", ["italy"]),
        ("What is the capital of New Mexico?", "geography", []),
        ("Who directed Jaws?", "screen", ["directors"]),
        ("Which king reigned in World War II?", "wwii", []),
        ("Who voiced Scar in The Lion King?", None, []),
        ("When did World War II end?", None, ["wwii"]),
        ("Which king met a president?", None, []),
    ],
)
def test_a_name_counts_in_the_questions_own_branch(stem, own, expected):
    assert subjects_for(ask(stem, *filter(None, [own]))) == expected


def test_the_answer_counts_unless_it_is_the_odd_one_out():
    assert subjects_for(ask("Where is Pisa?", "geography", answer="Italy")) == ["italy"]
    assert subjects_for(ask("Which is not in Asia?", "geography", answer="Italy")) == []


def test_a_roll_up_does_not_make_a_question_broad():
    assert subjects_for(ask("Which king fled?", "history", "wwii")) == []


def test_a_large_subject_is_broad_if_it_is_named_like_a_broad_one():
    question = ask("Who directed Jaws?", "film")
    assert subjects_for(question) == []
    assert subjects_for(question, *(ask(f"Reel {n}?", "film") for n in range(30))) == ["directors"]


def test_a_ring_of_parents_ends():
    ring = {**TREE, "history": Branch("History", "kings")}
    assert subjects_for(ask("When did WWII end?", "geography"), tree=ring) == []


def test_filed_questions_teach_and_a_strange_question_gets_nothing():
    examples = [*filed("sports"), *filed("cooking")]
    [found] = suggest([ask("Does the referee leave the stadium after a goal?"), *examples], TREE)
    assert found.subject == "sports"
    assert "“referee”" in found.reason
    assert subjects_for(ask("How far away is Saturn?"), *examples) == []


def test_one_subject_or_subjects_filed_at_random_teach_nothing():
    question = ask("Is goal referee league stadium?")
    assert suggest([question, *filed("sports")], TREE) == []
    rng = random.Random(0)
    mixed = [ask(one.stem, rng.choice(["sports", "cooking"])) for one in filed("sports", 80)]
    assert suggest([question, *mixed, *mixed], TREE) == []


def test_a_finer_subject_is_learnt_but_no_question_is_moved_across():
    examples = [*filed("kings"), *filed("history"), *filed("sports")]
    assert subjects_for(ask("Is throne crown heir regent?", "history"), *examples) == ["kings"]
    assert subjects_for(ask("Is goal referee league umpire?", "history"), *examples) == []


def test_the_order_of_the_questions_changes_nothing(monkeypatch):
    monkeypatch.setattr(learner, "MOST_EXAMPLES", 50)
    questions = [ask("Is oven flour sauce?"), *filed("sports", 200), *filed("cooking")]
    found = suggest(questions, TREE)
    assert [one.subject for one in found] == ["cooking"]
    assert suggest(questions[::-1], TREE) == found


def test_the_inverse_by_halves_is_the_inverse():
    rows = np.random.default_rng(0).random((451, 30), np.float32)
    matrix = rows @ rows.T / 30 + np.eye(451, dtype=np.float32)
    assert np.allclose(learner._inverse(matrix), np.linalg.inv(matrix), atol=1e-4)


def test_real_questions():
    shared_data("subjects/filed.jsonl.gz")
    answered, right = benchmark.quality(embed=False)
    assert answered >= 0.5
    assert right >= 0.88
