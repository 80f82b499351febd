"""Explanations that give another answer than the key."""

import re
from collections import Counter
from string import ascii_lowercase

from qwsync.core.fingerprint import plain_text
from qwsync.core.question import Question
from qwsync.corpus.vocabulary import truth
from qwsync.screens import english
from qwsync.screens.flaws.references import combined_choices
from qwsync.screens.flaws.wording import negative_stem
from qwsync.screens.material import is_true_false

_QUOTES = re.compile("[\"'‘’“”„«»*`]")
_SPACE_BEFORE_STOP = re.compile(r" (?=[.,;!](?: |$))")
_ARTICLE = re.compile(r"(?:the|an?|der|die|das|le|la|les|el|los|las) ")
# "Many think the answer is Sydney" claims nothing, so a claim must open a sentence or a clause.
_CLAUSE_START = r"(?:^|[.!?;,:] |\b(?:so|thus|hence|therefore|but|why) )"
_ANSWER_IS = re.compile(
    _CLAUSE_START + r"(?:(?:the )?(?:(?:correct|right|best) )?answer(?: here)?(?: is| was|(?= ?:))"
    r"|(?:the )?(?:correct|right|best) (?:choice|option)(?: is|(?=:))"
    r"|(?:die )?(?:(?:richtige|korrekte) )?(?:antwort|lösung)(?: ist| lautet|(?=:))|richtig ist"
    r"|(?:la )?(?:bonne )?réponse(?: correcte)?(?: est|(?= ?:))"
    r"|(?:la )?respuesta(?: correcta)?(?: es|(?=:))) ?:? ?"
)
_IS_THE_ANSWER = re.compile(r" is the (?:(?:correct|right|best) )?(?:answer|choice|option)\b")
# Neither of those two matches without one of these words, which are far quicker to look for.
_NAMES_AN_ANSWER = re.compile("answer|choice|option|antwort|lösung|richtig|réponse|respuesta")
# In "the answer is 10 times 2", the choice 10 is only the start of the answer.
_ANSWER_END = re.compile(
    r"$|[.,;:!)](?!\w)| [-–—(]|—| (?:because|since|as|which|who|not|weil|denn|car|porque)\b"
)
_LETTER = re.compile(r"(?:(?:option|choice) )?\(?([a-h])\b(?:[.):] ?)?")
_TRUTH_CLAIM = re.compile(
    r"(?:(?:(?:the|this) (?:statement|claim)|this|that|it) is |thats |(?=true|false)"
    r"|(?:die|diese) aussage ist |(?:cette |l)affirmation est |(?:la|esta) afirmación es "
    r"|das ist |cest |es )"
    r"(?:(?P<true>true|wahr|richtig|vraie?|verdader[oa]|ciert[oa])|false|falsch|faux|fausse|fals[oa])"
)


def states_another_answer(question: Question) -> str | None:
    """The wrong choice that the explanation outright calls the answer."""
    if not question.explanation:
        return None
    text = _plain(question.explanation)
    if not (_NAMES_AN_ANSWER.search(text) or _TRUTH_CLAIM.match(text)):
        return None
    choices = list(map(_name, question.choices))
    claims = [_answer_at(text, cue.end(), choices, question) for cue in _ANSWER_IS.finditer(text)]
    claims += [_choice_at(text, 0, choices, _IS_THE_ANSWER), _stated_truth(text, choices, question)]
    named = [place for place in claims if place is not None]
    key = choices[question.correct_idx or 0]
    if not named or any(choices[place] == key for place in named):
        return None
    return question.choices[named[0]]


def only_names_the_answer(question: Question) -> bool:
    """As "The correct answer is Paris." does, which tells a player nothing new."""
    text = _plain(question.explanation or "").rstrip(".!")
    if _TRUTH_CLAIM.fullmatch(text):
        return True
    lead = _ANSWER_IS.match(text)
    rest = _IS_THE_ANSWER.sub("", text[lead.end() if lead else 0 :])
    answer = _without_article(_plain(question.answer or "").rstrip(".!"))
    letter = _LETTER.match(rest)
    after_letter = rest[letter.end() :].strip(" ()") if letter else rest
    return not after_letter or answer in map(_without_article, (rest, after_letter))


def _plain(text: str) -> str:
    if text.isalnum() and text.isascii():
        return text.lower()
    spaced = plain_text(text.replace("<", " <"))  # a tag such as <br> parts two words
    return _SPACE_BEFORE_STOP.sub("", " ".join(_QUOTES.sub("", spaced.casefold()).split()))


def _name(choice: str) -> str:
    """A choice as an explanation would name it."""
    return _without_article(_plain(choice).rstrip("."))


def _without_article(text: str) -> str:
    article = _ARTICLE.match(text)
    return text[article.end() :] if article else text


def _choice_at(text: str, start: int, choices: list[str], end: re.Pattern[str]) -> int | None:
    """The longest choice that stands at `start`, with or without an article, and before `end`."""
    article = _ARTICLE.match(text, start)
    fitting = [
        place
        for place, choice in enumerate(choices)
        for at in (start, article.end() if article else start)
        if choice and text.startswith(choice, at) and end.match(text, at + len(choice))
    ]
    return max(fitting, key=lambda place: len(choices[place]), default=None)


def _answer_at(text: str, start: int, choices: list[str], question: Question) -> int | None:
    """The choice that is named there by its text, or else by its letter."""
    place, letter = _choice_at(text, start, choices, _ANSWER_END), _LETTER.match(text, start)
    if place is not None or letter is None:
        return place
    # A shuffle outdates the letter in "B) Paris", so the text beside it decides.
    place = _choice_at(text, letter.end(), choices, _ANSWER_END)
    is_a_name = any(letter[1] in choice.split() for choice in choices)  # as in "vitamin C"
    stands_alone = _ANSWER_END.match(text, letter.end(1)) and not text[letter.end() :][:1].isalnum()
    if place is not None or is_a_name or not (stands_alone and question.ordered):
        return place
    place = ascii_lowercase.index(letter[1])
    return place if place < len(choices) else None


def _stated_truth(text: str, choices: list[str], question: Question) -> int | None:
    claim = _TRUTH_CLAIM.match(text)
    if claim is None or not _ANSWER_END.match(text, claim.end()) or not is_true_false(question):
        return None
    fitting = (at for at, choice in enumerate(choices) if truth(choice) is bool(claim["true"]))
    return next(fitting, None)


_SENTENCE_END = re.compile(r"(?<!\b\w)[.!?] ")
_WORD_END = re.compile(r"s?(?![\w-]|[.,]\d)")
_POINTS_AT = re.compile(r"^|\b(?:is|are|was|were|by|called|named|known as|in) ")
# An explanation that compares or denies has an honest reason to name a wrong choice.
_CONTRAST = re.compile(
    r"\b(?:not|no|never|(?:is|are|was|were|does|did|do|ca)nt|but|than|unlike|whereas|while|however"
    r"|(?:al)?though|instead|only|also|too|(?:an)?other|second|next|before|after|later|earlier"
    r"|former\w*|until|often|wrong|incorrect|false|mistak\w+|confus\w+|myth|tempting)\b"
)


def describes_another_answer(question: Question) -> str | None:
    """A wrong choice that the explanation is about, where it has no word of the key."""
    key = question.answer or ""
    if not question.explanation or english.language_of(question.lang) != english.ENGLISH:
        return None
    text = _plain(question.explanation)
    if not any(_name(choice) in text for choice in question.wrong_choices):
        return None
    own_words, explained = _own_words(question), _words(text)
    if not own_words[question.correct_idx or 0]:
        return None
    mentioned = [place for place, words in enumerate(own_words) if words & explained]
    if len(mentioned) != 1 or mentioned[0] == question.correct_idx:
        return None
    # Such keys are explained by way of the other choices.
    is_indirect = is_true_false(question) or english.says_all(key) or english.says_none(key)
    if is_indirect or combined_choices(question) or negative_stem(question):
        return None
    sentence = _SENTENCE_END.split(text, maxsplit=1)[0]
    choice = question.choices[mentioned[0]]
    names = [_name(choice)]
    starts = (lead.end() for lead in _POINTS_AT.finditer(sentence))
    is_subject = any(_choice_at(sentence, start, names, _WORD_END) == 0 for start in starts)
    return choice if is_subject and not _CONTRAST.search(sentence) else None


def _words(text: str) -> set[str]:
    return english.folded_words(text, english.STOPLIST) | set(re.findall(r"\d{3,}", text))


def _own_words(question: Question) -> list[set[str]]:
    """For each choice, the words that neither the stem nor another choice has."""
    of_stem, *of_choices = (_words(_plain(text)) for text in (question.stem, *question.choices))
    times = Counter(word for words in (of_stem, *of_choices) for word in words)
    return [{word for word in words if times[word] == 1} for words in of_choices]
