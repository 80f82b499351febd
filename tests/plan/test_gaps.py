"""`--fill-gaps`, and that a second plan creates nothing."""

import random

import pytest

from qwsync.audit.sections import measure_stock
from qwsync.config import Config
from qwsync.core.bench import Subject
from qwsync.core.report import Results
from qwsync.plan.forecast import simulate
from tests.plan.desk import Desk, actions, record
from tests.support.benches import post


def offers(subject, easy, harder, start):
    levels = ["easy"] * easy + ["hard"] * harder
    return [record(start + n, subjects=[subject], difficulty=x) for n, x in enumerate(levels)]


def playable(desk, plan, writes):
    bench = simulate(desk.bench, [*plan.subject_changes, *writes], desk.config.plugin)
    standings = measure_stock(bench, plan.request, desk.config.plugin, Results())
    return {one.slug for one in standings if one.playable}


def test_only_what_completes_a_subject_is_planned(desk):
    desk.stock([post(1)])
    german = [record(50, subjects=["history"], lang="de")]
    pack = desk.pack(offers("maths", 3, 3, 0) + offers("history", 1, 2, 10) + german)
    report = desk.plan(pack, count=4, fill_gaps=True, publish=True)
    assert actions(report) == ["create", "skip", "skip", "create", "create"] + ["skip"] * 5
    assert report.gained == ["maths"]
    gaps = [(gap.slug, gap.needs_easy, gap.needs_harder) for gap in report.gaps]
    assert gaps == [("history", 1, 0), ("games-chess", 2, 2)]


def test_a_question_that_serves_two_subjects_is_preferred(desk):
    both = record(9, subjects=["maths", "history"])
    pack = desk.pack([*offers("maths", 1, 0, 0), *offers("history", 1, 0, 1), both])
    assert actions(desk.plan(pack, count=1, fill_gaps=True)) == ["skip", "skip", "create"]


def test_drafts_fill_a_gap_once_and_are_published_later(desk):
    pack = desk.pack(offers("maths", 3, 3, 0))
    first = desk.apply(desk.plan(pack, count=2, fill_gaps=True))
    assert (first.gained, first.gained_if_published) == ([], ["maths"])
    again = desk.plan(pack, count=2, fill_gaps=True)
    assert (again.plan.question_changes, again.gained_if_published) == ([], ["maths"])
    last = desk.plan(pack, count=2, fill_gaps=True, publish=True)
    assert [step.action for step in last.plan.question_changes] == ["publish", "publish"]
    assert last.gained == ["maths"]


def test_a_disabled_subject_is_not_filled(desk):
    desk.config = Config(plugin={"disabled_subjects": ["maths"]})
    assert not desk.plan(
        desk.pack(offers("maths", 1, 1, 0)), count=2, fill_gaps=True
    ).plan.question_changes


def tangled_records(rng):
    """Chains of near stems, contradicting keys, copies and shared ids, in overlapping subjects."""
    clues = [
        "volcano",
        "glacier",
        "harbour",
        "cathedral",
        "vineyard",
        "fortress",
        "lagoon",
        "bazaar",
        "canyon",
    ]
    cities = ["Lima", "Oslo", "Cairo", "Quito"]
    records = []
    for number in range(40):
        start = rng.randrange(len(clues) - 3)
        chained = f"Which city has the {', '.join(clues[start : start + rng.randint(2, 4)])}?"
        tangle = {"stem": chained, "choices": cities, "correct_idx": rng.randrange(2)}
        records.append(
            record(
                number,
                id=rng.choice([None, str(rng.randrange(30))]),
                difficulty=rng.choice(["easy", "easy", "normal", "hard"]),
                subjects=rng.sample(["a", "b", "c", "d", "new"], rng.randint(0, 2)),
                **(tangle if rng.random() < 0.5 else {}),
            )
        )
    return records


def tangled_desk(folder, seed):
    rng, desk = random.Random(seed), Desk(folder)
    desk.config = Config(plugin={"nested_pools": seed % 3 == 0})
    terms = [Subject(n, slug, slug, parent=n // 3) for n, slug in enumerate("abcd", 1)]
    desk.stock([post(n, subject_ids=(rng.randint(1, 4),)) for n in range(1, 4)], terms)
    source = {"source": "gold" if seed % 2 else None}
    records = [one | source for one in tangled_records(rng)]
    return desk, [desk.pack(records[:20], "a.jsonl"), desk.pack(records[20:], "b.jsonl")]


@pytest.mark.parametrize("publish", [False, True])
@pytest.mark.parametrize("fill_gaps", [False, True])
def test_a_second_plan_writes_nothing(tmp_path, fill_gaps, publish):
    switches = {"count": 4, "fill_gaps": fill_gaps, "publish": publish, "create_subjects": True}
    held = 0
    for seed in range(30):
        desk, packs = tangled_desk(tmp_path, seed)
        first = desk.apply(desk.plan(*packs, **switches))
        held += first.metrics["plan.review"]
        assert first.plan.question_changes, seed
        assert desk.plan(*packs, **switches).plan.question_changes == [], seed
    assert held > 100


@pytest.mark.parametrize("difficulty", ["prog", "easy", "hard"])
def test_gaps_are_filled_as_far_as_possible_with_none_to_spare(tmp_path, difficulty):
    switches = {"count": 3, "difficulty": difficulty, "publish": True, "create_subjects": True}
    for seed in range(15):
        desk, packs = tangled_desk(tmp_path, seed)
        whole = desk.plan(*packs, **switches).plan
        plan = desk.plan(*packs, fill_gaps=True, **switches).plan
        reached = playable(desk, plan, plan.question_changes)
        assert reached == playable(desk, whole, whole.question_changes), seed
        for spare in plan.question_changes:
            rest = [step for step in plan.question_changes if step is not spare]
            assert playable(desk, plan, rest) < reached, seed
