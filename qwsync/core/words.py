"""Small pieces of English for messages and pages."""

from collections.abc import Sequence
from itertools import takewhile

# In a message, what follows is to be pasted, so pages neither wrap nor escape it.
BEFORE_SETTING = "correct this line: "


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """`1 question`, `1,200 questions`."""
    noun = singular if number == 1 else plural or f"{singular}s"
    return f"{number:,} {noun}"


def listed(items: Sequence[object], most: int = 10) -> str:
    """`a, b and c`; a longer list is cut with a count."""
    shown = [str(item) for item in items[:most]]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} and {shown[-1]}"


def ref_in_words(ref: str) -> str:
    return f"post {ref}" if ref.isdecimal() else ref


def where_they_differ(texts: Sequence[str], most: int | None) -> list[str]:
    """Versions of one text. Long ones are cut to the part where they start to differ."""
    if most is None or max(map(len, texts), default=0) <= most:
        return list(texts)
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    start = max(0, sum(1 for _ in shared) - most // 3) if len(texts) > 1 else 0
    return [excerpt("…" * bool(start) + text[start:], most) for text in texts]


def excerpt(text: str, most: int = 80) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: most * 4].split())
    cut = len(line) > most or len(text) > most * 4
    return line[: most - 1].rstrip() + "…" if cut else line
