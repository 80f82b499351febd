"""What embeddings add, with the default model."""

import json

import pytest

from benchmarks import suggest as benchmark
from qwsync.core.question import Question
from qwsync.match.pairs import find_pairs
from tests.support.cli import qwsync
from tests.support.embeddings import real_embedder
from tests.support.needs import shared_data

REWORDED = (
    "Which sculptor carved the marble David in Florence?",
    "Florence's statue of David was created by which celebrated Renaissance artist?",
)


@pytest.fixture(scope="module")
def embed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield real_embedder()


def ask(stem):
    return Question(stem, stem, ("Michelangelo", "Titian"), 0)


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


def test_meaning_files_more_questions(embed):
    shared_data("subjects/filed.jsonl.gz")
    answered, right = benchmark.quality(embed=True)
    assert answered >= 0.6
    assert right >= 0.9
