"""The search for questions that ask one fact in other words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from qwsync.core.question import Question
from qwsync.match.answers import Answer, answers_agree, read_answer
from qwsync.match.candidates import Entry, candidates, weigh
from qwsync.match.duplicates import language, languages_match
from qwsync.match.keys import is_about_choices, text_key
from qwsync.match.likeness import LEAST_EXACT, LEAST_EXACT_WITHOUT_EVIDENCE, Judge
from qwsync.match.links import MOST_PAIRS, Link
from qwsync.match.words import NEGATION, Terms, tokens

Copies = Mapping[int, list[int]]  # the members of each group of duplicates, by its first


def near_links(questions: Sequence[Question], copies: Copies) -> Iterator[Link]:
    """Each question with the earlier ones that it is most like."""
    terms = Terms()
    entries = list(_entries(questions, copies, terms))
    weights = weigh(entries)
    judge = Judge(entries, terms, weights)

    @lru_cache(maxsize=4096)
    def wrong_choices(at: int) -> set[str]:
        members = (questions[member] for member in copies.get(at, [at]))
        return set(map(text_key, {text for one in members for text in one.wrong_choices}))

    found: dict[int, dict[int, Link]] = defaultdict(dict)
    for one, other in candidates(entries, weights, LEAST_EXACT, LEAST_EXACT_WITHOUT_EVIDENCE):
        a, b = (one, other) if one.at < other.at else (other, one)
        if not languages_match(a.lang, b.lang) or not answers_agree(a.answer, b.answer):
            continue
        if a.at in found.get(b.at, ()) or not (score := judge.score(a, b)):
            continue
        if _choices_allow(a.answer, b.answer, wrong_choices(a.at), wrong_choices(b.at)):
            found[b.at][a.at] = Link(a.at, b.at, "near", round(score, 2), _reason(a, b, score))
    for links in found.values():
        yield from sorted(links.values(), key=lambda link: (-link.score, link.earlier))[:MOST_PAIRS]


def _entries(questions: Sequence[Question], copies: Copies, terms: Terms) -> Iterator[Entry]:
    later_copies = {at for members in copies.values() for at in members[1:]}
    answers: dict[str, Answer] = {}
    for at, question in enumerate(questions):
        if question.answer is None or at in later_copies:
            continue
        stem, answer = question.stem, question.answer
        if at in copies:  # the same wording stands for the group, whichever member is first
            stem, answer = min((questions[n].stem, questions[n].answer or "") for n in copies[at])
        if answer not in answers:
            answers[answer] = read_answer(answer, terms)
        if found := terms.of(tokens(stem)) - {NEGATION}:
            yield Entry(at, language(question), stem, answers[answer], tuple(found))


def _choices_allow(a: Answer, b: Answer, wrong_a: set[str], wrong_b: set[str]) -> bool:
    """`All of these` needs the same choices, and a question may itself tell two answers apart."""
    if a.is_about_choices:
        named_a = {key for key in wrong_a if not is_about_choices(key)}
        named_b = {key for key in wrong_b if not is_about_choices(key)}
        return 2 * len(named_a & named_b) > max(len(named_a), len(named_b))
    return a.key == b.key or (a.key not in wrong_b and b.key not in wrong_a)


def _reason(a: Entry, b: Entry, score: float) -> str:
    answer = "the same answer" + ("" if a.answer.key == b.answer.key else " in other words")
    return f"{answer}, and {score:.0%} of the shorter stem's telling words are in the other"
