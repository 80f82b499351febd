"""English words and phrases that test-wise players look for in a choice."""

import re

_ABSOLUTE = """
    absolutely all always certainly completely definitely entirely every everybody everyone
    everything everywhere exclusively forever invariably never nobody none solely totally wholly
"""
_VAGUE = """
    commonly frequently generally infrequently largely mainly many maybe mostly normally
    occasionally often perhaps possibly rarely seldom several some sometimes somewhat typically
    usually
"""
ABSOLUTE_TERMS = frozenset(_ABSOLUTE.split())
VAGUE_TERMS = frozenset(_VAGUE.split())

_CHOICES = r"(?:answers?|choices?|options?|statements?|responses?|alternatives?)"
_HERE = (
    r"(?:above|below|here|listed|(?:afore)?mentioned|given|named|preceding|previous|foregoing"
    r"|following)"
)
_THE_OTHERS = (
    rf"(?:(?:of )?(?:the |these |those )?(?:other )?(?:{_CHOICES} )?{_HERE}(?: {_HERE})?"
    rf"(?: {_CHOICES})?|of (?:the|these|those) (?:\w+ )?{_HERE}(?: \w+){{0,2}}"
    rf"|(?:of )?these(?: {_CHOICES})?|of those|of (?:them|the others)"
    r"|of the (?:other )?(?:two|three|four)"
    rf"|(?:of )?(?:the )?(?:other )?{_CHOICES})"
)
_HOLD = (
    r"(?:(?:are|is) (?:\w+ )?(?:correct|true|right|valid|possible|false|incorrect|wrong)|appl\w+)"
)
_ALL = re.compile(
    r"(?:all|both|(?:any|each|every one|every)(?= ))(?: two| three| four)?"
    rf"(?: {_THE_OTHERS})?(?: {_HOLD})?"
    r"|(?:all|any|each) (?:of (?:the )?these|of them"
    r"|(?:of )?the (?:above|(?:other )?(?:answers|options)))\b.*"
    rf"|everything {_HERE}(?: {_HERE})?|they all (?:are|do|did|were)"
    r"|(?:they|these) are all (?:correct|true|right)|(?:\w+ ){1,4}all of the above"
)
_NONE = re.compile(
    rf"(?:none|neither|not any|not one)(?: one)?(?: {_THE_OTHERS})?(?: {_HOLD})?"
    r"|(?:none|neither) of (?:the above|(?:the )?these|them"
    r"|the (?:other )?(?:answers|options|choices))\b.*"
    rf"|no (?:correct|right) {_CHOICES}(?: \w+){{0,2}}|no {_CHOICES} {_HOLD}"
    rf"|nothing (?:of the )?{_HERE}|(?:\w+ ){{1,4}}none of the above"
    r"|there is no (?:correct|right) answer"
    r"|(?:(?:the )?(?:correct |right )?answer (?:is )?)?not listed(?: here| above)?"
)
_OPENING = re.compile(r"\W*(?:[a-h][.)] ?)?(?:all|any|each|both|every|they|these|no|neither)")
_OWN_LETTER = re.compile(r"^\s*\(?[a-h][.)]")


def says_all(choice: str) -> bool:
    """Whether a choice is "all of the above", in any wording."""
    return _is_phrase(_ALL, choice)


def says_none(choice: str) -> bool:
    return _is_phrase(_NONE, choice)


def _is_phrase(pattern: re.Pattern[str], choice: str) -> bool:
    text = choice.lower()
    # A quick test that spares most choices the full patterns.
    if not (_OPENING.match(text) or "above" in text or "answer" in text):
        return False
    words = re.findall(r"\w+", _OWN_LETTER.sub("", text))
    return pattern.fullmatch(" ".join(words)) is not None
