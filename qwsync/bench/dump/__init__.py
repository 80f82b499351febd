"""SQL dumps, streamed and never executed.

`scanner` walks the bytes, `reader` acts on each statement, `values` decodes literals, `schema`
and `columns` name the columns, and `site` keeps the rows that matter.
"""
