"""SQL dumps, streamed and never executed.

`scanner` walks the bytes with `patterns`, `statements` acts on each statement, `values` decodes
literals, `schema` and `columns` name the columns, `site` keeps the rows that matter, and `reader`
chooses the site.
"""
