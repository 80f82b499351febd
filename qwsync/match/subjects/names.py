"""Find subjects' names in a question, which is the evidence where few questions are filed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from qwsync.core.question import Question
from qwsync.match.keys import readable
from qwsync.match.notation import in_one_notation
from qwsync.match.words import FILLERS, NEGATIONS, without_accents

# Punctuation is a word too, so that no name reaches across it.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[\w\u0900-\u0dff]+[+#]*|[^\s-]")
_PLURALS = (("ies", "y"), ("ves", "f"), ("oes", "o"), ("xes", "x"), ("ches", "ch"), ("s", ""))
_FROM_A_VERB = re.compile(r"(\w{5,})(?:ing|er|or|ion|ure)")
_OF_A_VERB = ("ed", "ing", "er", "or", "ion")
_OF_A_PLACE = ("an", "ian", "ese")
_AFTER_A_SENTENCE = (".", "?", "!", ":")
# Such a question is about what it leaves out.
_ASKS_FOR_THE_ODD_ONE = NEGATIONS - {"no", "non", "without"}


class Mention(NamedTuple):
    subject: str
    words: str  # as the question has them
    in_answer: bool


def _words(text: str) -> list[str]:
    return _WORD.findall(in_one_notation(re.sub(r"'s\b|'", "", readable(text))))


@cache
def _plain(word: str) -> str:
    """In lower case and the singular."""
    word = without_accents(word.casefold())
    for plural, singular in _PLURALS:
        if word.endswith(plural) and len(word) > 3:
            word = word.removesuffix(plural) + singular
            break
    return word[:-2] + "y" if word.endswith("ie") else word


def _forms(name: list[str]) -> list[list[str]]:
    """`Painting` is also `painted`, `Italy` `Italian`, and `Greek Myths` `Greek mythology`."""
    *first, last = name
    others = [f"{last}ology"] if first else []
    if len(last) > 3:
        others += [re.sub("[aiy]$", "", last) + ending for ending in _OF_A_PLACE]
    if verb := _FROM_A_VERB.fullmatch(last):
        others += [verb[1] + ending for ending in _OF_A_VERB]
    return [[*first, word] for word in dict.fromkeys([last, *others])]


class Names:
    def __init__(self, names: Mapping[str, str], stems: Iterable[str]) -> None:
        """`stems` show which names are ordinary words: `Kings` is, and `Paris` is not."""
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for subject, name in names.items():
            words = list(map(_plain, _words(name.removeprefix("The "))))
            if not FILLERS.issuperset(words):
                for form in _forms(words):
                    self._by_first_word[form[0]].append((form, subject))
        # A word is ordinary if over a fifth of its uses within a stem have no capital.
        spellings = Counter(word for stem in stems for word in stem.split()[1:])
        lower: Counter[str] = Counter()
        for word, count in spellings.items():
            if (plain := _plain(word.rstrip("?.,"))) in self._by_first_word:
                lower[plain] += 4 * count if word.islower() else -count
        self._ordinary = {word for word, lead in lower.items() if lead > 0}

    def mentions(self, question: Question) -> list[Mention]:
        """Each subject once. The answer counts only if it is the name and nothing more."""
        stem, answer = _words(question.stem), _words(question.answer or "")
        found = {
            subject: Mention(subject, " ".join(stem[start:end]), False)
            for subject, start, end in self._spans(stem)
            if self._stands_alone(stem, start, end)
        }
        answer = answer[1:] if answer and answer[0].lower() in ("the", "a", "an") else answer
        if _ASKS_FOR_THE_ODD_ONE.isdisjoint(map(str.lower, stem)):
            for subject, start, end in self._spans(answer):
                if end - start == len(answer):
                    found.setdefault(subject, Mention(subject, " ".join(answer), True))
        return list(found.values())

    def _spans(self, words: list[str]) -> Iterator[tuple[str, int, int]]:
        """Of two names that overlap the longer counts: `Vice Presidents`, not `Presidents`."""
        plain = list(map(_plain, words))
        covered = 0
        for start, word in enumerate(plain):
            named = self._by_first_word.get(word, ())
            fitting = [
                (len(name), s) for name, s in named if plain[start : start + len(name)] == name
            ]
            if fitting and (end := start + max(fitting)[0]) > covered:
                covered = end
                yield from ((s, start, end) for length, s in fitting if start + length == end)

    def _stands_alone(self, words: list[str], start: int, end: int) -> bool:
        """A single word must not be a part of another name, as `King` is of `The Lion King`."""
        word = words[start]
        if end - start > 1 or not word[0].isupper():
            return True

        def has_capital(at: int) -> bool:
            opens_a_sentence = at == 0 or words[at - 1] in _AFTER_A_SENTENCE
            return 0 <= at < len(words) and words[at].istitle() and not opens_a_sentence

        if _plain(word) in self._ordinary:
            # `Battle of Hastings` and `Rocky Mountains` are of the kind that the word names.
            names_a_kind = words[end : end + 1] == ["of"] or _plain(word) != word.lower()
            return (names_a_kind or not has_capital(start)) and not has_capital(end)
        return start == 0 or words[start - 1] not in ("New", "Little")
