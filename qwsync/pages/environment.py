"""The Jinja settings that every form of page shares."""

from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from qwsync.pages.filters import FILTERS, GLOBALS


def new_environment(finalize: Callable[[object], object], *, is_html: bool = False) -> Environment:
    environment = Environment(
        loader=PackageLoader("qwsync.pages"),
        autoescape=is_html,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=finalize,
    )
    environment.filters.update(FILTERS)
    environment.globals.update(GLOBALS)
    return environment
