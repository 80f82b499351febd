"""Every rule. A `Rule` bound to a name in a module of this package is known to `explain`."""

import importlib
import pkgutil
import re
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


def area_title(area: str) -> str:
    """The first sentence of the module's docstring, which heads its part of docs/rules.md."""
    docstring = importlib.import_module(f"{__name__}.{area}").__doc__ or area
    return re.split(r"\.(?:\s|$)", docstring)[0]


@cache
def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for area in rules_by_area().values() for rule in area.values()}
