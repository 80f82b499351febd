"""How much a file may hold. docs/corpora.md states these."""

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 256 * MEGABYTE  # also of a gzip file, unpacked
MAX_WORKBOOK_BYTES = 512 * MEGABYTE  # unpacked
MAX_EXPANSION = 200  # times the packed size; question files reach about a tenth of it
FREE_EXPANSION_BYTES = 32 * MEGABYTE  # up to here, any ratio will do
MAX_CELLS = 30_000_000  # in one table, with the gaps between filled cells
MAX_CELL_LENGTH = 100_000  # characters
MAX_NESTING = 32  # levels of JSON or Moodle XML
MAX_QUESTION_TAGS = 100_000  # in one question of Moodle XML
HEADER_WITHIN_ROWS = 200
HEAD_CHARACTERS = 256 * 1024  # how much of a text decides its format


def past_expansion(packed: int, unpacked: int, most: int) -> str | None:
    """The limit that an archive of these sizes breaks, in words."""
    if unpacked > most:
        return f"it unpacks to more than the limit of {most // MEGABYTE} MB; split it"
    if unpacked > max(FREE_EXPANSION_BYTES, packed * MAX_EXPANSION):
        return f"it unpacks to more than the limit of {MAX_EXPANSION} times its size"
    return None
