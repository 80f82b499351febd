"""Tell what a spreadsheet did to a cell from what an editor did to it.

The site's own text is the evidence: only what could have become of that text is taken back.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from difflib import SequenceMatcher
from functools import cache
from itertools import repeat

_CODE_PAGES = ("cp1252", "latin-1", "cp1250", "cp1251", "mac-roman", "cp850")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DATE_PART = re.compile(rf"[0-9]+|{_MONTH}")
_TYPED_DATE = re.compile(rf"(?:[0-9]{{1,4}}|{_MONTH})(?:[-/.:, ]+(?:[0-9]{{1,4}}|{_MONTH})){{1,2}}")
_TYPED_TIME = re.compile(r"[0-9]{1,2}(?::[0-9]{2})? ?[ap]m")
_SAVED_DATE = re.compile(
    rf"""[0-9]{{1,4}}([-/.])[0-9]{{1,2}}\1[0-9]{{1,4}}(?:[ t]00:00(?::00)?)?
    | [0-9]{{1,2}}(?:-|\.\ ){_MONTH}(?:-[0-9]{{2}})? | {_MONTH}-[0-9]{{2}}
    | [0-9]{{1,3}}:[0-9]{{2}}(?::[0-9]{{2}})?(?:\ [ap]m)?""",
    re.VERBOSE,
)
# `01. Okt` or `01-févr`, as a spreadsheet in another language saves a day and a month.
_LOCAL_DATE = re.compile(r"([0-9]{1,2})(?:-|\. )[^\W\d]{3,5}\.?|[^\W\d]{3,5}\.?[- ]([0-9]{2})")
_NUMBER = re.compile(r"([$€£¥]?)\s?([-+]?[0-9.,]+(?:e[-+]?[0-9]{1,3})?)\s?([%$€£¥]?)")
_FORMULA_ERROR = re.compile(r"#(?:[A-Z]{3,8}|DIV/0)[?!]|#N/A|#NV|Err:[0-9]{3}")
_TRUTH = {
    "true": ("TRUE", "WAHR", "VRAI", "VERDADERO"),
    "false": ("FALSE", "FALSCH", "FAUX", "FALSO"),
}
_FORMULA = re.compile(r"=.+|[-+][0-9.]+[-+*/^][0-9(].*")
_LIBREOFFICE_BYTES = 0xF100  # it shows a byte that the code page lacks as this plus the byte
_LONGEST_VALUE = 40  # a longer text is no number or date
_LONGEST_ALIGNED = 5000  # aligning takes quadratic time; the site takes no longer text


def is_failed_formula(cell: str) -> bool:
    return bool(_FORMULA_ERROR.fullmatch(cell))


def is_converted(stored: str, cell: str) -> bool:
    """Whether the cell is the stored text as a number, date, truth value or formula's result."""
    old, new = stored.lower(), cell.lower()
    if old.startswith(tuple("=+-@")) and is_failed_formula(cell):
        return True
    if _FORMULA.fullmatch(old) and (_NUMBER.fullmatch(new) or new in _TRUTH):
        return True
    if len(old) > _LONGEST_VALUE or len(new) > _LONGEST_VALUE:
        return False
    return cell in _TRUTH.get(old, ()) or _is_same_number(old, new) or _is_same_date(old, new)


def _is_same_number(old: str, new: str) -> bool:
    typed = _NUMBER.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", old))  # as accountants write it
    saved = _NUMBER.fullmatch(new)
    if not typed or not saved:
        return False
    units = typed[1] + typed[3], saved[1] + saved[3]
    scale = 100 if units == ("%", "") else 1
    if units[1] not in (units[0], ""):  # A cell that is saved without its format loses its unit.
        return False
    # Scientific notation keeps a few digits, and any other number fifteen.
    return any(
        abs(one - other * scale) <= abs(one) * Decimal("5e-3" if "e+" in new else "1e-14")
        for one in _values(typed[2])
        for other in _values(saved[2])
    )


def _values(number: str) -> Iterator[Decimal]:
    """As a spreadsheet with a decimal point reads it, and one with a decimal comma."""
    for thousands, point in (",.", ".,"):
        whole = rf"(?:[0-9]*|[0-9]{{1,3}}(?:[{thousands}][0-9]{{3}})+)"
        if re.fullmatch(rf"[-+]?(?=.?[0-9]){whole}(?:[{point}][0-9]*)?(?:e.*)?", number):
            with suppress(InvalidOperation):
                yield Decimal(number.replace(thousands, "").replace(point, "."))


def _is_same_date(old: str, new: str) -> bool:
    if _NUMBER.fullmatch(old) and not re.fullmatch(r"[0-9]{1,2}\.[0-9]{1,2}\.?", old):
        return False
    if not (_TYPED_DATE.fullmatch(old) or _TYPED_TIME.fullmatch(old)):
        return False
    if re.fullmatch("[0-9]{5}", new):  # the days since 1900
        return not _NUMBER.fullmatch(old)
    typed, saved = _date_parts(old), _date_parts(new)
    local = _LOCAL_DATE.fullmatch(new)
    if local and not re.search("[a-z]", old) and not _SAVED_DATE.fullmatch(new):
        return len(typed) == 2 and int(local[1] or local[2]) in typed
    if not _SAVED_DATE.fullmatch(new) or any(typed.count(n) > saved.count(n) for n in typed):
        return False
    # The same parts in the same form and another order are an editor's correction.
    is_same_form = _DATE_PART.sub(_kind_of_part, old) == _DATE_PART.sub(_kind_of_part, new)
    changes_century = {*re.findall("[0-9]{4}", new)} - {*re.findall("[0-9]{4}", old)}
    if re.search("[0-9]{4}", old) and changes_century:
        return False
    return typed == saved or not is_same_form


def _date_parts(text: str) -> list[int]:
    parts = _DATE_PART.findall(text)
    return [int(part[-2:]) if part.isdigit() else _MONTHS.index(part[:3]) + 1 for part in parts]


def _kind_of_part(part: re.Match[str]) -> str:
    return "0" if part[0].isdigit() else "m"


def with_lost_characters(stored: str, cell: str, is_unicode: bool) -> str:
    """The cell with the characters back that a wrong encoding took, and with any real edit.

    `is_unicode` is False where the file was saved in a code page.
    """
    if stored == cell or (not stored.isascii() and _is_garbled(stored, cell, is_unicode)):
        return stored
    cell = without_mojibake(cell) if without_mojibake(stored) == stored else cell
    if stored.isascii():
        return cell
    if _is_garbled(stored, cell, is_unicode):
        return stored
    for character in dict.fromkeys(stored):
        for form in _misreadings(character):
            if len(form) > 1 and form not in stored:
                cell = cell.replace(form, character)
    if max(len(stored), len(cell)) > _LONGEST_ALIGNED or _non_ascii(stored) <= _non_ascii(cell):
        return cell
    pieces = []
    for kind, start, end, at, until in SequenceMatcher(None, stored, cell, False).get_opcodes():
        old, new = stored[start:end], cell[at:until]
        pieces.append(old if kind == "replace" and _is_garbled(old, new, is_unicode) else new)
    return "".join(pieces)


def without_mojibake(text: str) -> str:
    """`Café` for `CafÃ©`."""
    if text.isascii():
        return text
    from ftfy import fix_encoding

    usual = text.translate({_LIBREOFFICE_BYTES + byte: byte for byte in range(0x80, 0xA0)})
    fixed = fix_encoding(usual, fix_c1_controls=False)
    return text if fixed == usual else fixed


def lost_character(stored: str, text: str, is_unicode: bool) -> str | None:
    """A character of the stored text that is missing where a `?` or its like has appeared."""
    lost = _non_ascii(stored) - _non_ascii(text)
    misread = "" if is_unicode else "".join(one for one in _non_ascii(text) if one > "ÿ")
    stand_ins = (text.count(mark) - stored.count(mark) for mark in f"?\ufffd{misread}")
    return min(lost) if lost and max(stand_ins) > 0 else None


def _non_ascii(text: str) -> set[str]:
    return {character for character in text if not character.isascii()}


def _is_garbled(stored: str, cell: str, is_unicode: bool) -> bool:
    """Whether each character in turn is there, or one of the forms that it can take."""
    ends = {0}
    for character in stored:
        forms = _forms(character, is_unicode)
        # Saving in a code page also puts a look-alike, such as `p` for `π`.
        may_be_any = not is_unicode and not character.encode("cp1252", "ignore")
        ends = {at + len(form) for at in ends for form in forms if cell.startswith(form, at)} | {
            at + 1 for at in ends if may_be_any and at < len(cell)
        }
        if not ends:
            return False
    return len(cell) in ends


@cache
def _forms(character: str, is_unicode: bool) -> frozenset[str]:
    if character.isascii():
        return frozenset(character)
    lost = [mark * count for mark in "?\ufffd" for count in range(1, len(character.encode()) + 1)]
    misread = _misreadings(character)
    misread += ("".join(_misreadings(one)[0] for one in misread[0]),)  # opened wrongly twice
    if not is_unicode:  # saved in one code page, and read in another
        saved = {character.encode(code_page, "ignore") for code_page in _CODE_PAGES} - {b""}
        misread += tuple(one.decode(page, "replace") for one in saved for page in _CODE_PAGES)
    # Reading trims a cell, and the last byte of `à` is a no-break space.
    return frozenset([character, *lost, *misread, *filter(None, map(str.rstrip, misread))])


@cache
def _misreadings(character: str) -> tuple[str, ...]:
    """The character's UTF-8 as a code page shows it. Programs differ on bytes that it lacks."""
    if character.isascii():
        return ()
    forms = []
    for code_page in _CODE_PAGES:
        shown = [bytes([byte]).decode(code_page, "ignore") for byte in character.encode()]
        controls = [chr(byte) for byte in character.encode()]
        private = [chr(_LIBREOFFICE_BYTES + byte) for byte in character.encode()]
        for stand_ins in (controls, private, *map(repeat, ("\ufffd", "?", ""))):
            pairs = zip(shown, stand_ins, strict=False)
            forms.append("".join(one or stand_in for one, stand_in in pairs))
    return tuple(dict.fromkeys(filter(None, forms)))
