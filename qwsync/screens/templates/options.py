"""Check the options and read the files that they name, before any long work."""

import os
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from qwsync.core.errors import QwsyncError
from qwsync.core.report import Results
from qwsync.screens.templates.drift import History
from qwsync.screens.templates.forest import Forest
from qwsync.screens.templates.lists import TemplateList, read_list, require_no_edits_lost
from qwsync.screens.templates.stored import is_vacant
from qwsync.screens.templates.tables import read_labels
from qwsync.screens.templates.texts import Text


@dataclass(frozen=True)
class Options:
    templates: Path | None
    mine: bool
    suggest: Path | None
    train: Path | None
    forest: Path | None
    min_precision: float
    evaluate: Path | None
    history: Path | None


@dataclass(frozen=True)
class Setup:
    options: Options
    templates: TemplateList
    mine: bool  # whether mined phrases count: a stored forest has a say
    forest: Forest | None  # a stored one
    training: list[Text]
    evaluation: list[Text]
    history: History | None


def prepare(options: Options, results: Results) -> Setup:
    _check(options)
    forest = _stored_forest(options)
    return Setup(
        options,
        read_list(options.templates),
        mine=forest.matching.mine if forest else options.mine,
        forest=forest,
        training=read_labels(options.train, results) if options.train else [],
        evaluation=read_labels(options.evaluate, results) if options.evaluate else [],
        history=_history(options.history) if options.history else None,
    )


def _check(options: Options) -> None:
    if not 0 <= options.min_precision <= 1:
        raise QwsyncError(
            f"--min-precision is {options.min_precision:g}. Give a share from 0 to 1, such as 0.98."
        )
    if options.train and not options.forest:
        raise QwsyncError("--train needs --forest FILE, the file to write the forest to.")
    files = {
        "--templates": options.templates,
        "--suggest": options.suggest,
        "--forest": options.forest,
        "--history": options.history,
    }
    places = {flag: os.path.realpath(path) for flag, path in files.items() if path}
    for one, other in combinations(places, 2):
        if places[one] == places[other]:
            raise QwsyncError(f"{one} and {other} both name {files[one]}. Give each its own file.")
    if options.suggest:
        require_no_edits_lost(options.suggest)
    if options.train and options.forest:
        Forest.require_replaceable(options.forest)


def _stored_forest(options: Options) -> Forest | None:
    if options.train or not options.forest:
        return None
    forest = Forest.load(options.forest)
    if forest.matching.mine and not options.mine:
        raise QwsyncError(
            f"{options.forest} was trained with mining, and its threshold holds only with it. "
            "Drop --no-mine, or train again with --no-mine."
        )
    return forest


def _history(path: Path) -> History:
    return History(runs=[]) if is_vacant(path) else History.load(path)
