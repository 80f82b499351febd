"""What embeddings add, with the default model."""

import json

import pytest

from qwsync.core.question import Question
from qwsync.match.pairs import find_pairs
from qwsync.match.subjects.suggest import Branch, suggest
from tests.support.cli import qwsync
from tests.support.embeddings import real_embedder

REWORDED = (
    "Which sculptor carved the marble David that stands in Florence?",
    "Florence's famous statue of David was created by which Renaissance artist?",
)


@pytest.fixture(scope="module")
def embed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield real_embedder()


def ask(stem, answer="Michelangelo", subjects=()):
    return Question(stem, stem, (answer, "None"), 0, subjects=subjects)


def test_meaning_finds_a_rewording_only_when_asked(embed, tmp_path):
    records = [
        {"stem": stem, "choices": ["Michelangelo", "Titian"], "correct_idx": 0} for stem in REWORDED
    ]
    (tmp_path / "pack.jsonl").write_text("\n".join(map(json.dumps, records)))

    def near(*flags):
        return qwsync("dupes", "pack.jsonl", "--format", "json", *flags).json["metrics"][
            "match.near"
        ]

    assert (near(), near("--embed")) == (0, 1)
    (tmp_path / "qwsync.toml").write_text("[embeddings]\nenabled = true\n")
    assert (near(), near("--no-embed")) == (1, 0)


def test_a_pair_that_words_or_rules_settle_is_not_embedded():
    def refuse(texts):
        raise AssertionError(texts)

    stems = (
        "Who carved the Pietà?",
        "The Pietà was carved by whom?",
        "Who never carved the Pietà?",
    )
    [pair] = find_pairs(list(map(ask, stems)), embed=refuse)
    assert (pair.a.stem, pair.b.stem) == stems[:2]


def test_meaning_files_a_question_that_shares_no_word(embed):
    kinds = {
        "zoology": ("What does a wild {} eat?", "lion otter heron wolf badger camel moose lynx"),
        "music": ("How is a {} tuned?", "violin guitar cello harp piano banjo lute viola"),
    }
    filed = [
        ask(f"{frame.format(word)} {tail}", word, (subject,))
        for subject, (frame, words) in kinds.items()
        for word in words.split()
        for tail in ("", "Guess.")
    ]
    questions = [ask("Leopards hunt which prey?", "Gazelles"), *filed]
    tree = {subject: Branch(subject) for subject in kinds}
    assert suggest(questions, tree) == []
    assert [one.subject for one in suggest(questions, tree, embed)] == ["zoology"]
