"""Words that translate each other, learned from the links that spelling alone makes plain.

`zwei` and `dos` share no letters. Once both are read as `two`, questions that hold them do.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product

from qwsync.core.question import Question
from qwsync.match.languages.spelling import folded

Glossary = Mapping[str, str]

_MOST_LINKS = 3000  # for one language; more would teach little
_MOST_WORDS = 40  # of a text
_LEAST_LINKS = 2
_LEAST_AGREEMENT = 0.4


def learn_glossary(links: Iterable[tuple[Question, Question]]) -> Glossary:
    """For words of each link's first question, the word that stands for them in its second."""
    ours: Counter[str] = Counter()
    theirs: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for a, b in islice(links, _MOST_LINKS):
        for texts in (([a.stem], [b.stem]), (a.choices, b.choices)):
            words, others = map(_words, texts)
            ours.update(words)
            theirs.update(others)
            # A word that both have, such as a name, is no translation of another.
            together.update((word, word) for word in words & others)
            together.update(product(words - others, others - words))

    rivals: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for (word, other), count in together.items():
        agreement = 2 * count / (ours[word] + theirs[other])  # Dice's coefficient
        if count >= _LEAST_LINKS and agreement >= _LEAST_AGREEMENT:
            rivals[word].append((agreement, other))
    glossary = {}
    for word, found in rivals.items():
        (best, other), (second, _), *_ = sorted([*found, (0, "")], reverse=True)
        # Words that always come together, as the choices of one theme do, can't be told apart.
        if best > second and other != word and not word.isdecimal():
            glossary[word] = other
    return glossary


def _words(texts: Sequence[str]) -> set[str]:
    return set(" ".join(map(folded, texts)).split()[:_MOST_WORDS])


def glossed(folded_text: str, glossary: Glossary) -> str:
    return " ".join([glossary.get(word, word) for word in folded_text.split(" ")])
