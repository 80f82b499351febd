"""A plan: a value that is printed, read by a person, guarded, and only then applied."""

from dataclasses import fields as dataclass_fields
from typing import Literal

from qwsync.core.capacity import Request
from qwsync.core.fields import Fields
from qwsync.core.report import Metric, Value

Action = Literal["create", "publish", "update", "skip", "review", "reject"]
WRITING: tuple[Action, ...] = ("create", "publish", "update")
FIELD_NAMES = tuple(field.name for field in dataclass_fields(Fields))


def changed_fields(before: Fields, after: Fields) -> list[str]:
    return [name for name in FIELD_NAMES if getattr(before, name) != getattr(after, name)]


class State(Value):
    """A question at one moment."""

    status: str
    digest: str
    fields: Fields


class Counterpart(Value):
    """The question that a record is skipped or held for."""

    ref: str
    fields: Fields


class Step(Value):
    """What happens to one record, or in a repair to one post.

    - `create` has `key` and `after`.
    - `publish` and `update` have `post_id`, `before` and `after`. Only the fields and status that
      differ between the two are written; where nothing does, the post is just saved again.
      An `update` has `key` only where it brings a post in line with the record that it was imported
      from. One without, from a repair or an exported table, must leave the written digest as it is.
    - `review` has `verdict_key`, `record`, and for a pair or a two-sided edit `counterpart`.
      In a repair it lists a fault that no verdict can settle, and has no `verdict_key`.
    - `reject` has `record` where one could be read.
    """

    ref: str
    action: Action
    reason: str
    file: str | None = None
    key: str | None = None  # the import key: see core/marks.py
    source: str | None = None  # stored as `qw_source` on a created post
    post_id: int | None = None
    before: State | None = None
    after: State | None = None
    record: Fields | None = None
    counterpart: Counterpart | None = None
    verdict_key: str | None = None  # under which decisions.toml settles a review
    verdicts: tuple[str, ...] = ()  # those that would settle it


class NewSubject(Value):
    slug: str  # as WordPress will store it
    name: str


class Plan(Value):
    id: str  # hex digits; the same for the same steps on the same site
    kind: Literal["import", "fix"]
    home_url: str
    request: Request
    new_subjects: list[NewSubject]
    steps: list[Step]
    forecast: dict[str, Metric]  # by audit key, for `request`

    @property
    def writes(self) -> list[Step]:
        return [step for step in self.steps if step.action in WRITING]
