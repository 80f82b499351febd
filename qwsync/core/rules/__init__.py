"""Every rule. A `Rule` bound to a name in a module of this package is known to `explain`."""

import importlib
import pkgutil
from functools import cache

from qwsync.core.report import Rule


@cache
def rules_by_area() -> dict[str, dict[str, Rule]]:
    """Rules by the name of their module, then by id."""
    areas = {}
    for found in pkgutil.iter_modules(__path__):
        values = vars(importlib.import_module(f"{__name__}.{found.name}")).values()
        areas[found.name] = {value.id: value for value in values if isinstance(value, Rule)}
    return areas


@cache
def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for area in rules_by_area().values() for rule in area.values()}
