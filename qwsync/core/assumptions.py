"""What qwsync assumes of the plugin, whose source was not available: `[plugin]` in the config."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt


class Settings(BaseModel):
    """A table of a file that people edit, where a misspelt key must not pass unnoticed."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True
    )


class Columns(Settings):
    """Columns of the plugin's two tables, where they can't be detected."""

    index_question: str | None = None
    index_lang: str | None = None
    index_difficulty: str | None = None
    index_type: str | None = None
    index_valid: str | None = None
    subjects_question: str | None = None
    subjects_subject: str | None = None
    subjects_by: Literal["term_id", "term_taxonomy_id", "slug"] | None = None


class Plugin(Settings):
    default_lang: str = "en"
    default_count: PositiveInt = 10
    correct_idx_base: Literal[0, 1] = 0
    json_choices: bool = True
    choices_ignore_case: bool = True
    lang_pattern: re.Pattern[str] = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
    nested_pools: bool = False
    disabled_subjects: tuple[str, ...] = ()
    namespace: str = "QuizWizz"
    subjects_criterion: str = "categories"
    columns: Columns = Columns()


@dataclass(frozen=True)
class Assumption:
    text: str
    setting: str | None  # the key of qwsync.toml that changes it


def assumptions(plugin: Plugin) -> list[Assumption]:
    """The assumptions in force, in words. Those that a source detects are in its Origin."""
    formats = "a PHP-serialized or JSON list" if plugin.json_choices else "a PHP-serialized list"
    ignored = "case and spacing" if plugin.choices_ignore_case else "spacing"
    inherits = "includes" if plugin.nested_pools else "does not include"
    but_for = f" but {', '.join(plugin.disabled_subjects)}" if plugin.disabled_subjects else ""
    return [
        Assumption(f"Choices are stored as {formats}.", "plugin.json_choices"),
        Assumption(f"The key counts from {plugin.correct_idx_base}.", "plugin.correct_idx_base"),
        Assumption(
            f"Choices that differ only in {ignored} are equal.", "plugin.choices_ignore_case"
        ),
        Assumption(
            f"A language slug matches {plugin.lang_pattern.pattern}.", "plugin.lang_pattern"
        ),
        Assumption(f"A subject's pool {inherits} its children's questions.", "plugin.nested_pools"),
        Assumption(f"Every subject is enabled{but_for}.", "plugin.disabled_subjects"),
        Assumption("At a fixed difficulty, capacity is the pool of that difficulty.", None),
        Assumption(f"The plugin's classes are in {plugin.namespace}.", "plugin.namespace"),
        Assumption(
            f"Its selector takes subject slugs as '{plugin.subjects_criterion}'.",
            "plugin.subjects_criterion",
        ),
    ]
