"""Small pieces of English for messages and pages."""

from collections.abc import Sequence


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


def excerpt(text: str, most: int = 80) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: most * 4].split())
    cut = len(line) > most or len(text) > most * 4
    return line[: most - 1].rstrip() + "…" if cut else line
