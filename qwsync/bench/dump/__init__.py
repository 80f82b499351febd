"""SQL dumps, streamed and never executed.

`scanner` cuts the bytes into statements and values, `schema` names the columns, `site` keeps the
rows that matter, `soundness` checks that they can be trusted, and `reader` drives them.
"""
