"""The marks in a page: that qwsync wrote it, where the notes are, that it is superseded."""

import re

from qwsync.audit.novelty import digest

_SIGNATURE = re.compile(r"^\ufeff?(<!-- qwsync status(?:, checksum (\w+))? -->)", re.MULTILINE)
_BEGIN, _END = "<!-- notes:begin -->", "<!-- notes:end -->"
_NOTES = re.compile(f"{_BEGIN}((?:(?!{_BEGIN}).)*?){_END}", re.DOTALL)
_TIME = re.compile(r"Checked at [\d :-]+ UTC")
_BANNER = "> **Superseded** by "


def is_signed(page: str) -> bool:
    return _SIGNATURE.search(page) is not None


def signed(page: str) -> str:
    return f"<!-- qwsync status -->\n{page}"


def superseded(page: str, by: str) -> str:
    """The page under a banner. One that has a banner, or is not ours, stays as it is."""
    signature = _SIGNATURE.search(page)
    if signature is None or _BANNER in page[: signature.start()]:
        return page
    banner = f"{_BANNER}[{by.removesuffix('.md')}]({by}). This page is kept as it was observed.\n\n"
    return page[: signature.start(1)] + banner + page[signature.start(1) :]


def notes_of(page: str) -> str:
    return "".join(_NOTES.findall(page))


def with_notes(page: str, notes: str) -> str:
    """Sign a page that has empty note markers, and put the notes between them."""
    signature = f"<!-- qwsync status, checksum {_checksum(page)} -->\n"
    if notes:
        page = _NOTES.sub(lambda _: _BEGIN + notes + _END, page, count=1)
    return signature + page


def is_edited_outside_notes(page: str) -> bool:
    signature = _SIGNATURE.match(page)
    return signature is None or signature[2] != _checksum(page[signature.end() :])


def _checksum(page: str) -> str:
    """Without white space, which editors and git change, and the time, which every run does."""
    return digest(_TIME.sub("", _NOTES.sub(_BEGIN + _END, page)))
