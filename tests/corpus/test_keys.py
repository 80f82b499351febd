"""The key is decided for a whole file, and never guessed."""

import json

import pytest

from qwsync import api


def lines(keys, name="answer", choices=("w", "x", "y", "z")):
    return "\n".join(json.dumps({"q": "Which?", "choices": choices, name: key}) for key in keys)


@pytest.mark.parametrize(
    "key", ["b", "B)", "(B)", "[b]", "B. x", "B - x", "**B**", "Option B", "Answer: B", "choice 2"]
)
def test_a_dressed_letter(read, key):
    assert read(lines([key])).answers == ["x"]


@pytest.mark.parametrize("key", ["E", "B. y", "Option B: y", "-1", "9", "v"])
def test_a_key_that_names_no_choice(read, key):
    outcome = read(lines(["A", key]))
    assert (outcome.answers, outcome.left_out) == (["w"], ["unreadable: the key names no choice"])


@pytest.mark.parametrize(
    ("keys", "name", "answers"),
    [
        ([0, 2], "answer", "wy"),
        ([4, 2], "answer", "zx"),
        ([1, 2], "correct_idx", "xy"),
        ([4, 2, 99], "answer", "zx"),
    ],
)
def test_the_rows_or_the_name_give_the_base(read, keys, name, answers):
    assert read(lines(keys, name)).answers == list(answers)


@pytest.mark.parametrize("keys", [[1, 2], [0, 4, 2]])
def test_an_open_base_gives_no_questions_until_it_is_pinned(read, keys):
    outcome = read(lines(keys))
    assert (outcome.answers, outcome.rules) == ([], ["key_ambiguous"])
    assert "key_reading" in outcome.messages and len(outcome.left_out) == len(keys)
    assert read(lines(keys), key_reading="from_1").answers[-1] == "x"


def test_a_number_that_is_both_a_place_and_a_text_is_ambiguous(read):
    assert read("Question,Option 1,Option 2,Answer\n1 + 1?,2,1,2\n").rules == ["key_ambiguous"]


def test_a_pinned_reading_has_no_exceptions(read):
    outcome = read(lines([0, 7], choices=["5", "7"]), key_reading="from_0")
    assert outcome.left_out == ["unreadable: the key names no choice as a position from 0"]


def test_two_keys_must_agree(read):
    outcome = read("Question,A,B,Answer,Answer text\nOne?,x,y,A,x\nTwo?,x,y,A,y\n")
    assert outcome.left_out == ["unreadable: two keys contradict each other"]


def test_a_mapping_is_pinned_by_glob_and_shown(tmp_path):
    (tmp_path / "it.csv").write_text("Domanda;Uno;Due;Giusta\nQuale?;x;y;1\n")
    (tmp_path / "it.gift").write_text("Quale? {=x ~y}")
    (tmp_path / "qwsync.toml").write_text(
        '[corpora.mapping."it.*"]\nstem = "Domanda"\nchoices = ["Uno", "Due"]\n'
        'key = "Giusta"\nkey_reading = "from_1"\n'
    )
    report = api.read(tmp_path)
    assert [question.correct_idx for question in report.questions] == [0, 0]
    for form in ("text", "md"):
        assert "a position from 1" in api.render(report, form)


def test_a_pinned_name_that_is_not_there_is_an_error(read):
    assert 'no "Why"' in read(lines(["A"]), explanation="Why").messages
