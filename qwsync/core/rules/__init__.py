"""Every rule. A `Rule` bound to a name in a module of this package is known to `explain`."""

import importlib
import pkgutil
from functools import cache

from qwsync.core.rules.rule import Rule


@cache
def all_rules() -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        rules |= {value.id: value for value in vars(module).values() if isinstance(value, Rule)}
    return rules
