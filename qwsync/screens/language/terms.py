"""English words and phrases that test-wise players look for in a choice."""

import re

_ABSOLUTE = """
    absolutely all always completely entirely every everybody everyone everything everywhere
    exclusively forever invariably never nobody none solely totally
"""
_VAGUE = """
    commonly frequently generally largely many mostly occasionally often perhaps possibly rarely
    seldom several some sometimes somewhat typically usually
"""
ABSOLUTE_TERMS = frozenset(_ABSOLUTE.split())
VAGUE_TERMS = frozenset(_VAGUE.split())

_CHOICES = r"(?:answers?|choices?|options?|statements?|responses?|alternatives?)"
_HERE = r"(?:above|below|listed|mentioned|given|named|preceding|previous|foregoing|following)"
_THE_OTHERS = (
    rf"(?:(?:of )?(?:the |these |those )?(?:other )?(?:{_CHOICES} )?{_HERE}(?: {_HERE})?"
    rf"(?: {_CHOICES})?|of (?:the|these|those) (?:\w+ )?{_HERE}(?: \w+){{0,2}}"
    rf"|(?:of )?these(?: {_CHOICES})?|of those|of (?:them|the others|the (?:two|three|four))"
    rf"|(?:of )?(?:the )?(?:other )?{_CHOICES})"
)
_HOLD = (
    r"(?:(?:are|is) (?:\w+ )?(?:correct|true|right|valid|possible|false|incorrect|wrong)|appl\w+)"
)
_ALL = re.compile(
    rf"(?:all|both|(?:any|each)(?= ))(?: two| three| four)?(?: {_THE_OTHERS})?(?: {_HOLD})?"
    r"|(?:all|any|each) (?:of (?:the )?these|of them"
    r"|(?:of )?the (?:above|(?:other )?(?:answers|options)))\b.*"
    rf"|everything {_HERE}(?: {_HERE})?|they all (?:are|do|did|were)|they are all (?:correct|true)"
)
_NONE = re.compile(
    rf"(?:none|neither|not any)(?: one)?(?: {_THE_OTHERS})?(?: {_HOLD})?"
    r"|(?:none|neither) of (?:the above|(?:the )?these|them"
    r"|the (?:other )?(?:answers|options|choices))\b.*"
    rf"|no (?:correct|right) {_CHOICES}(?: \w+){{0,2}}|no {_CHOICES} {_HOLD}|nothing {_HERE}"
)
_OPENING = re.compile(r"\W*(?:all|any|each|both|every|they|no|neither)", re.IGNORECASE)


def says_all(choice: str) -> bool:
    """Whether a choice is "all of the above", in any wording."""
    return _is_phrase(_ALL, choice)


def says_none(choice: str) -> bool:
    return _is_phrase(_NONE, choice)


def _is_phrase(pattern: re.Pattern[str], choice: str) -> bool:
    if not _OPENING.match(choice):
        return False
    return pattern.fullmatch(" ".join(re.findall(r"\w+", choice.lower()))) is not None
