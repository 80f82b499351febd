"""The words that repeat the running command, from its parsed arguments."""

import shutil
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from typer import Context

from qwsync.cli.flags import BenchFlags
from qwsync.cli.secrets import may_hold_secret
from qwsync.core.invocation import Invocation

_OF_OUTPUT = ("output", "report_file", "form", "fail_on")
_NARROWEST = 40
_OF_BENCH = [field.name for field in fields(BenchFlags)]


def invocation_of(context: Context) -> Invocation:
    by_name = {
        str(one.name): list(_words(one, context.params[one.name]))
        for one in context.command.params
        if one.name in context.params and one.name not in _OF_OUTPUT
    }
    typed = [word for words in by_name.values() for word in words]
    bench = [word for name in _OF_BENCH for word in by_name.get(name, ())]
    columns = 0 if context.params.get("report_file") else shutil.get_terminal_size((0, 0)).columns
    words = (*context.command_path.split()[1:], *typed)
    return Invocation(words, tuple(bench), max(columns, _NARROWEST) if columns else None)


def _words(parameter: Any, value: Any) -> Iterator[str]:
    """A value that may hold a secret gives way to its name, such as COMMAND."""
    if value in (None, (), [], parameter.default):
        return
    if isinstance(value, bool):
        yield (parameter.opts if value else parameter.secondary_opts)[0]
        return
    for one in value if parameter.multiple else [value]:
        if parameter.param_type_name == "option":
            yield parameter.opts[0]
        for text in map(str, one if isinstance(one, list | tuple) else [one]):
            placeholder = "URL" if "://" in text and parameter.name != "wp" else parameter.metavar
            yield placeholder if may_hold_secret(parameter.name, text) else text
