"""Seeded synthetic questions, and a test site filled with them."""

import itertools
import random
from dataclasses import dataclass, replace

from qwsync.wordpress.phpserial import serialize

SUBJECTS = 480
DIFFICULTIES = ("easy", "normal", "hard")
_FIRST_TERM = 1000
FRAMES = {
    "en": (
        "Which {} is known for the {} of {} {}?",
        "In what {} did the {} {} first {} the {}?",
        "Who was the {} that {} the {} in {}?",
        "What is the name of the {} {} found near {} and {}?",
        "The {} of {} was {} by which {} {} during the {}?",
        "How many {} does a {} {} have in {}?",
        "Which of these {} is not a '{}' from {} – as {} calls it?",
    ),
    "de": (
        "Welcher {} ist für die {} von {} {} bekannt?",
        "In welchem {} hat der {} {} zuerst {} die {}?",
        "Wer war der {}, der {} die {} in {}?",
        "Wie heißt der {} {}, den man bei {} und {} findet?",
        "Die {} von {} wurde {} durch welchen {} {} während der {}?",
        "Wie viele {} hat ein {} {} in {}?",
        "Welcher dieser {} ist kein '{}' aus {} – wie {} es nennt?",
    ),
    "fr": (
        "Quel {} est connu pour le {} de {} {} ?",
        "Dans quel {} le {} {} a-t-il d'abord {} le {} ?",
        "Qui était le {} qui {} le {} à {} ?",
        "Quel est le nom du {} {} trouvé près de {} et de {} ?",
        "Le {} de {} a été {} par quel {} {} pendant le {} ?",
        "Combien de {} un {} {} a-t-il dans {} ?",
        "Lequel de ces {} n'est pas un '{}' de {} – comme {} l'appelle ?",
    ),
}


@dataclass(frozen=True)
class Synthetic:
    stem: str
    choices: tuple[str, ...]
    correct_idx: int
    explanation: str
    lang: str
    difficulty: str
    subjects: tuple[int, ...]
    status: str
    frame: int
    words: tuple[str, ...]  # that fill it


class _Words:
    """Made-up words, some common and most rare, as in real text (Zipf's law)."""

    def __init__(self, rng, size=60_000):
        syllables = [start + end for start in "bcdfghklmnprstvz" for end in "aeiou"]
        self._rng = rng
        self._words = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(size)]
        self._weights = list(itertools.accumulate(1 / (rank + 20) for rank in range(size)))

    def draw(self, count):
        return self._rng.choices(self._words, cum_weights=self._weights, k=count)


def questions(count, seed=0):
    """One in 200 repeats an earlier question, as many reword one, and a tenth are true/false."""
    rng = random.Random(seed)
    words = _Words(rng)
    recent = []
    for _ in range(count):
        roll = rng.random()
        if recent and roll < 0.005:
            yield rng.choice(recent)
        elif recent and roll < 0.01:
            earlier = rng.choice(recent)
            yield replace(earlier, stem=f"Do you know: {earlier.stem}")
        else:
            recent = [*recent[-20:], _new_question(rng, words)]
            yield recent[-1]


def _new_question(rng, words):
    frame = rng.randrange(len(FRAMES["en"]))
    if rng.random() < 0.1:
        choices = ("True", "False")
    else:
        choices = tuple(" ".join(words.draw(rng.randint(1, 2))).title() for _ in range(4))
    drawn = tuple(words.draw(FRAMES["en"][frame].count("{}")))
    lang = "en" if rng.random() < 0.8 else rng.choice(("de", "fr"))
    return Synthetic(
        stem=FRAMES[lang][frame].format(*drawn),
        choices=choices,
        correct_idx=rng.randrange(len(choices)),
        explanation="" if rng.random() < 0.06 else " ".join(words.draw(12)).capitalize() + ".",
        lang=lang,
        difficulty=rng.choice(DIFFICULTIES),
        subjects=tuple({int(SUBJECTS * rng.random() ** 3) for _ in range(rng.randint(1, 2))}),
        status="publish" if rng.random() < 0.97 else "draft",
        frame=frame,
        words=drawn,
    )


def fill(site, count, seed=0):
    return fill_with(site, questions(count, seed))


def fill_with(site, made):
    """Write the rows that WordPress and the plugin would, by SQL, which is far quicker."""
    with site.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SET unique_checks = 0")
        for table in ("terms", "term_taxonomy"):
            cursor.execute(f"DELETE FROM wp_{table} WHERE term_id > 1")
        _insert(cursor, _term_rows())
        numbered = enumerate(made, start=1)
        while batch := list(itertools.islice(numbered, 5000)):
            _insert(cursor, (row for post_id, one in batch for row in _post_rows(post_id, one)))
        cursor.execute(f"ANALYZE TABLE {', '.join(site.tables())}")
    return site


def _insert(cursor, rows):
    by_table = {}
    for table, values in rows:
        by_table.setdefault(table, []).append(values)
    for table, values in by_table.items():
        marks = ", ".join(["%s"] * len(values[0]))
        cursor.executemany(f"INSERT INTO wp_{table} VALUES ({marks})", values)


def _term_rows():
    terms = [("qw_subject", f"subject-{number}") for number in range(SUBJECTS)]
    terms += [("qw_difficulty", slug) for slug in DIFFICULTIES]
    for term_id, (taxonomy, slug) in enumerate(terms, start=_FIRST_TERM):
        yield "terms (term_id, name, slug)", (term_id, slug.title(), slug)
        yield "term_taxonomy (term_taxonomy_id, term_id, taxonomy)", (term_id, term_id, taxonomy)


def _post_rows(post_id, one):
    columns = "ID, post_type, post_status, post_title, post_content, post_name, post_date, guid"
    guid = f"https://quiz.example/?post_type=qw_question&p={post_id}"
    post = (post_id, "qw_question", one.status, one.stem, one.stem, f"q-{post_id}", "2025-01-01")
    yield f"posts ({columns})", (*post, guid)
    type_ = "boolean" if len(one.choices) == 2 else "multiple"
    meta = {
        "qw_type": type_,
        "qw_choices": serialize(one.choices),
        "qw_correct_idx": str(one.correct_idx),
        "qw_explanation": one.explanation,
        "qw_lang": one.lang,
        "qw_source": "synthetic",
        "qw_opentdb_id": f"{post_id:x}",
    }
    for key, value in meta.items():
        yield "postmeta (post_id, meta_key, meta_value)", (post_id, key, value)
    subject_ids = [_FIRST_TERM + number for number in one.subjects]
    for term_id in (*subject_ids, _FIRST_TERM + SUBJECTS + DIFFICULTIES.index(one.difficulty)):
        yield "term_relationships (object_id, term_taxonomy_id)", (post_id, term_id)
    if one.status == "publish":
        yield "qwizz_question_index", (post_id, one.lang, one.difficulty, type_, 1)
        for term_id in subject_ids:
            yield "qwizz_question_subjects", (post_id, term_id)
