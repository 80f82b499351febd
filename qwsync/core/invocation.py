"""How the running command was called, so that a page can name the next one. No secret is kept."""

import shlex
from contextvars import ContextVar
from typing import NamedTuple


class Invocation(NamedTuple):
    words: tuple[str, ...] = ()  # after `qwsync`, without the flags that say where output goes
    bench: tuple[str, ...] = ()  # those of the words that name the bench
    columns: int | None = None  # of the screen, if the result goes to one


# The command line sets it. A call of the API has none, so its pages assume the default bench.
INVOCATION = ContextVar("invocation", default=Invocation())  # noqa: B039 - it is immutable


def command_line(*words: object) -> str:
    return shlex.join(["qwsync", *map(str, words)])


def on_this_bench(*words: object) -> str:
    return command_line(*words, *INVOCATION.get().bench)
