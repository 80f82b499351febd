"""How much a file may hold. docs/corpora.md states these."""

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 256 * MEGABYTE
MAX_EXPANDED_BYTES = 512 * MEGABYTE  # a gzip file or workbook, unpacked
MAX_CELLS = 30_000_000  # in one table, with the gaps between filled cells
MAX_CELL_LENGTH = 100_000  # characters
MAX_NESTING = 32  # levels of JSON
HEADER_WITHIN_ROWS = 200
