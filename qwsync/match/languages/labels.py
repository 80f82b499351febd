"""Which language a question's text is plainly in: to check its label, or to give it one."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import takewhile

import numpy as np

from qwsync.core.question import Question
from qwsync.decisions import verdict_key
from qwsync.match.keys import readable, text_key
from qwsync.match.languages.codes import (
    are_kin,
    english_name,
    language_of,
    usual_label,
    usual_spellings,
)
from qwsync.match.languages.detector import NO_LANGUAGE, detector

# Leads are differences of log chances: with a lead of 3, the other has 5% of the leader's chance.
_PLAIN_LEAD = 3.0
_SLIGHT_LEAD = 1.5
_EXPECTED_LEAD = 2.0  # what a language starts with if the bank already has it
_PLAIN_CHANCE = 0.5
# A file shows a language if this share of its stems do, and hardly any shows another.
_MOST_OF_A_FILE = 0.6
_STRAY_SHARE = 0.01

_ROUNDING = 0.01

_READ_TOGETHER = 10_000  # texts, which bounds the memory
_LONGEST = 600  # characters of a text that are looked at
_QUOTED = re.compile(
    r"""["“„«»「『`][^"“”„«»「」『』`]*["“”«»」』`]
      | (?<!\w)['‘‚](?:[^'‘’]|(?<=\w)['’](?=\w))*['‘’](?!\w)
      | \$[^$]*\$ | \\\(.*?\\\) | https?://\S+""",
    re.VERBOSE,
)
_SET_APART = re.compile(r"<(i|em|q|cite|code|pre|blockquote)\b[^<>]*>.*?</\1>", re.DOTALL)
_MAY_HOLD_MORE_THAN_PROSE = re.compile(r"[^a-zA-Z ,.?!\w-]")  # ranges first, which are quicker
_WORD = re.compile(r"[^\s\d=+*/^_\\(){}<>|]{2,}")
# Scripts in which two signs say about as much as a word.
_DENSE = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
)
_LATIN_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ɏ\u1e00-\u1eff]+")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u3040-\ud7a3]")
_QUESTION_MARK = re.compile("[?？؟¿\u037e]|[ά-ώ];")
_CLAUSE_END = re.compile(r"[:：()\[\]—–]|[.?!]\s| - ")
_EXERCISE = re.compile(
    r"""__ | \s_\s | [\[(][\s.…?]*[\])]\s | \w\s*(?:\.\.\.|…)\s+\w
      | ^(?:Translat|Übersetz|Tradu|Conjug)""",
    re.VERBOSE,
)
_CODE = re.compile(r"\w{3}\([\w, ]*\)[:;.]|[{}]|==")
_LATIN = "la"  # of mottoes and species, in a question of any language
_COURSE_WORDS = re.compile(
    r"""(learn|lern|apprend|aprend|langu|gramm?[aá]|vo[ck]ab|verb|lesson|cours|curso|kurs)\w*
      | words | phrases | idioms | for | beginners | basics? | quiz | [abc][12] | \d*""",
    re.VERBOSE,
)


@dataclass(slots=True)
class Reading:
    """What the detector makes of a text."""

    code: str  # of the likeliest language
    chance: float
    lead: float  # over the language that it was compared with

    @property
    def is_plain(self) -> bool:
        return self.chance >= _PLAIN_CHANCE and self.code != NO_LANGUAGE


@cache
def _columns() -> dict[str, int]:
    return {code: at for at, code in reversed(list(enumerate(detector().codes)))}


def _read(texts: Sequence[str], against: Sequence[str], expected: Collection[str]) -> list[Reading]:
    readings = []
    for start in range(0, len(texts), _READ_TOGETHER):
        some = slice(start, start + _READ_TOGETHER)
        readings += _read_at_once(texts[some], against[some], expected)
    return readings


def _read_at_once(
    texts: Sequence[str], against: Sequence[str], expected: Collection[str]
) -> list[Reading]:
    codes = detector().codes
    column = _columns()
    scores = detector().scores(texts)
    scores += np.array([_EXPECTED_LEAD * (code in expected) for code in codes], np.float32)
    best = scores.argmax(axis=1)
    scores -= scores.max(axis=1, keepdims=True)
    leads = -scores[np.arange(len(texts)), [column[code] for code in against]]
    chances = 1 / np.exp(scores, out=scores).sum(axis=1)
    return list(map(Reading, [codes[at] for at in best], chances.tolist(), leads.tolist()))


def _prose(text: str) -> str:
    """A text without what it quotes, which can be in any language."""
    text = text[:_LONGEST]
    if not _MAY_HOLD_MORE_THAN_PROSE.search(text):
        return text
    return _QUOTED.sub(" ", readable(_SET_APART.sub(" ", text).replace("\n", ": ")))


def _is_a_sentence(prose: str) -> bool:
    """A few words can be a name or a saying, and all the more without a question mark."""
    words = _WORD.findall(prose)
    size = len(words) + (0 if prose.isascii() else len(_DENSE.findall(prose)) // 2)
    is_long = size >= 6 or (size >= 4 and _QUESTION_MARK.search(prose) is not None)
    return is_long and not all(map(str.istitle, words))


def _in_doubt(questions: Sequence[Question], code_at: Mapping[int, str]) -> dict[int, str]:
    """A quick first cut: whichever languages are expected, `_belied` would pass the others."""
    doubtful, positions = {}, list(code_at)
    column = _columns()
    for start in range(0, len(positions), _READ_TOGETHER):
        some = positions[start : start + _READ_TOGETHER]
        stems = [questions[at].stem for at in some]
        prose = list(map(_prose, stems))
        scores = detector().scores(prose)
        own = scores[np.arange(len(some)), [column[code_at[at]] for at in some]]
        leads = (scores.max(axis=1) - own).tolist()
        for at, stem, text, lead in zip(some, stems, prose, leads, strict=True):
            # What a stem quotes can add to a slight lead.
            if lead > (_PLAIN_LEAD - _ROUNDING if text == stem else 0):
                doubtful[at] = code_at[at]
    return doubtful


def _belied(
    questions: Sequence[Question],
    code_at: Mapping[int, str],
    in_use: Collection[str],
    known: Container[tuple[int, str]] = (),
) -> dict[int, str]:
    """By position, the language of each question that is plainly not in that of `code_at`.

    What is `known` already is left out.
    """
    suspects = {
        at: reading.code
        for at, reading in _read_stems(questions, code_at, in_use, _PLAIN_LEAD).items()
        if reading.is_plain
        and (at, reading.code) not in known
        and not are_kin(code_at[at], reading.code)
        and not _is_a_drill(questions[at], reading.code)
        and not _CODE.search(questions[at].stem[:_LONGEST])
        and (reading.code != _LATIN or _LATIN in in_use)
        and not _opens_as_labelled(questions[at].stem, code_at[at], reading.code)
    }
    parts = [
        (at, text, lead)
        for at, found in suspects.items()
        for text, lead in _parts(questions[at], found)
        if text
    ]
    texts, against = [text for _, text, _ in parts], [suspects[at] for at, _, _ in parts]
    readings = _read(texts, against, {*in_use, *against})
    in_both = {
        at
        for (at, _, lead), reading in zip(parts, readings, strict=True)
        if reading.code == code_at[at] and reading.lead >= lead
    }
    return {at: found for at, found in suspects.items() if at not in in_both}


def _read_stems(
    questions: Sequence[Question],
    against: Mapping[int, str],
    expected: Collection[str],
    least_lead: float = 0.0,
) -> dict[int, Reading]:
    """By position, the stems that are long enough to judge and that have the lead."""
    prose = {at: _prose(questions[at].stem) for at in against}
    readings = _read(list(prose.values()), list(against.values()), expected)
    alone = dict(zip(against, readings, strict=True))
    found = {
        at: one for at, one in alone.items() if one.lead >= least_lead and _is_a_sentence(prose[at])
    }
    # `Wer sagte: "…"?` is too short without its quotation, which counts if the two agree.
    whole = {
        at: questions[at].stem[:_LONGEST]
        for at, one in alone.items()
        if one.lead > 0 and at not in found and prose[at] != questions[at].stem
        if len(_WORD.findall(prose[at])) > 1
    }
    readings = _read(list(whole.values()), [against[at] for at in whole], expected)
    for (at, stem), one in zip(whole.items(), readings, strict=True):
        if one.code == alone[at].code and one.lead >= least_lead and _is_a_sentence(stem):
            found[at] = one
    return dict(sorted(found.items()))


def _is_a_drill(question: Question, found: str) -> bool:
    """A sentence to fill or to translate, or one in a subject such as `german-grammar`."""
    is_a_course = found in map(_language_taught, question.subjects)
    return is_a_course or bool(_EXERCISE.search(question.stem[:_LONGEST]))


@lru_cache(maxsize=4096)
def _language_taught(subject: str) -> str | None:
    words = re.split(r"[\W_]+", subject.lower())
    name, *more = [word for word in words if not _COURSE_WORDS.fullmatch(word)] or [""]
    if more or len(name) <= 3:  # `it` and `cat` are codes of languages too
        return None
    return _named_in_english().get(name) or language_of(name)


@cache
def _named_in_english() -> dict[str, str]:
    return {english_name(code).lower(): code for code in detector().codes}


def _opens_as_labelled(stem: str, labelled: str, found: str) -> bool:
    """Only the first words tell in `Translate: …` and in `Wer sang I Want to Hold Your Hand?`."""
    prose = _prose(stem)
    first, *rest = prose.split() or [""]
    opening, colon, _ = prose.partition(": ")
    if not colon:
        opening = " ".join([first, *takewhile(lambda word: not word[0].isupper(), rest)])
        if opening == first or 2 * sum(word != word.lower() for word in rest) < len(rest):
            return False
    behind_labelled, behind_found = (
        one.lead for one in _read([opening] * 2, [labelled, found], ())
    )
    return behind_labelled < behind_found


def _parts(question: Question, found: str) -> Iterator[tuple[str, float]]:
    """Texts that bear the label out if they are in its language, each with the lead that it needs.

    A question about a foreign sentence is asked in the label's language: before the sentence,
    after it or in the choices. Words with a capital are left out where they can be a title.
    """
    stem = _prose(question.stem)
    first, *others = _CLAUSE_END.split(stem)
    yield " ".join(first.split()[:3]), _SLIGHT_LEAD if len(first.split()) > 2 else 0.0
    for text in (*others, " ".join(stem.split()[-4:])):
        yield _without_names(text), _SLIGHT_LEAD
    if _OTHER_SCRIPT.search(stem) and (latin := _LATIN_WORD.findall(stem)):
        # Their letters take more bytes, so a few foreign words outweigh `What does … mean?`.
        asking = [word for word in latin if word.islower() or stem.startswith(f"{word} ")]
        yield " ".join(word for word in asking if len(word) > 1), 0.0
        yield _LATIN_WORD.sub("", stem), 0.0
    yield _without_names(" ".join(map(_prose, question.choices))), _PLAIN_LEAD
    explanation = (question.explanation or "")[:_LONGEST]
    if _QUOTED.search(explanation) or english_name(found).lower() in explanation.lower():
        yield _prose(explanation), _PLAIN_LEAD


def _without_names(text: str) -> str:
    return " ".join(word for word in text.split() if not word[0].isupper())


@dataclass(frozen=True)
class WrongLabel:
    question: Question
    code: str  # of the language that its text is in
    label: str  # the bank's spelling of that

    @property
    def in_words(self) -> str:
        return (
            f"is in {english_name(self.code)} ({self.label}), but is labelled {self.question.lang}"
        )

    @property
    def key(self) -> str:
        """For the verdict `import`, which holds for the record and for the post made of it."""
        return verdict_key(
            "label", language_of(self.question.lang or ""), text_key(self.question.stem)
        )


class Labeller:
    """Judges texts for one bank, whose own languages are the likelier ones."""

    def __init__(self, labels: Iterable[str | None], default_lang: str) -> None:
        """`labels` has that of each question."""
        self.labels = Counter(filter(None, labels))
        self.usual = usual_spellings(self.labels, default_lang)
        self._in_use = set(map(language_of, (default_lang, *self.labels)))
        self._label_for = cache(lambda code: usual_label(code, self.labels, default_lang))

    @property
    def unknown(self) -> Counter[str]:
        """The bank's labels that name no language of the detector's."""
        return Counter({label: n for label, n in self.labels.items() if not _is_known(label)})

    def wrong(self, questions: Sequence[Question]) -> list[WrongLabel]:
        code_at = {
            at: language_of(one.lang)
            for at, one in enumerate(questions)
            if one.lang and _is_known(one.lang)
        }
        in_use = {*self._in_use, *code_at.values()}
        code_at = _in_doubt(questions, code_at)
        belied = _belied(questions, code_at, in_use)
        if not in_use.issuperset(belied.values()):  # a language that no label tells of
            belied |= _belied(questions, code_at, {*in_use, *belied.values()}, belied.items())
        return [
            WrongLabel(questions[at], code, self._label_for(code)) for at, code in belied.items()
        ]

    def wrong_in_file(self, questions: Sequence[Question]) -> list[WrongLabel]:
        """Where most of a file belies its label, the stems too short to judge go with the rest."""
        wrong = {one.question.ref: one for one in self.wrong(questions)}
        for label, count in Counter(one.question.lang for one in wrong.values()).items():
            alike = [one for one in questions if one.lang == label]
            guessed = self.guess(alike) if 2 * count >= len(alike) else []
            for one, right in zip(alike, guessed, strict=False):
                if right and language_of(right) != language_of(label or ""):
                    wrong.setdefault(one.ref, WrongLabel(one, language_of(right), right))
        return list(wrong.values())

    def guess(self, questions: Sequence[Question]) -> list[str | None]:
        """A label for each question of a file, or None where it is in doubt.

        In a file of one language, a question has that unless it is plainly in another.
        """
        if not questions:
            return []
        positions = range(len(questions))
        judged = _read_stems(questions, dict.fromkeys(positions, NO_LANGUAGE), self._in_use)
        alone = {at: reading.code for at, reading in judged.items() if reading.is_plain}
        usual, count = next(iter(Counter(alone.values()).most_common()), (None, 0))
        is_mostly_usual = count >= _MOST_OF_A_FILE * len(judged)
        if not (usual and is_mostly_usual) and (together := self._read_together(questions)):
            usual, is_mostly_usual = together, True
        if usual is None:
            return [None] * len(questions)

        others = _belied(questions, dict.fromkeys(positions, usual), {*self._in_use, usual})
        is_uniform = is_mostly_usual and len(others) <= _STRAY_SHARE * len(questions)
        codes = [usual if is_uniform or alone.get(at) == usual else None for at in positions]
        if strays := set(others.values()):
            stems = [_prose(question.stem) for question in questions]
            for at, reading in enumerate(_read(stems, [usual] * len(stems), {usual, *strays})):
                if at in others or (reading.code in strays and reading.lead >= _SLIGHT_LEAD):
                    codes[at] = others.get(at)
        return [code and self._label_for(code) for code in codes]

    def _read_together(self, questions: Sequence[Question]) -> str | None:
        """Stems too short to judge alone can show a language together, if none speaks against."""
        stems = [_prose(question.stem) for question in questions]
        joined = " ".join(stems)[:_LONGEST]
        [whole] = _read([joined], [NO_LANGUAGE], self._in_use)
        if not (whole.is_plain and _is_a_sentence(joined)):
            return None
        readings = _read(stems, [whole.code] * len(stems), {*self._in_use, whole.code})
        return whole.code if all(one.lead < _SLIGHT_LEAD for one in readings) else None


@lru_cache(maxsize=1024)
def _is_known(label: str) -> bool:
    """The detector knows a language in its own script, so not `hi-Latn`."""
    code = language_of(label)
    is_romanised = "latn" in label.lower() and code != "sr"
    return code != NO_LANGUAGE and code in detector().codes and not is_romanised
