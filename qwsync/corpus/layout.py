"""Which of a record's names holds which field."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from qwsync.config import Pinned
from qwsync.corpus.names import PLAIN_ANSWER, Meaning, compact, meaning_of, unrepeated

DETAILS = (
    *("type", "explanation", "lang", "difficulty", "subjects", "source", "id"),
    *("passage", "grade", "standard", "image", "code"),
)
_Roles = dict[str, list[tuple[str, Meaning]]]


@dataclass
class Layout:
    stem: str | None = None
    stem_lang: str | None = None
    choices: list[str] = field(default_factory=list)  # one name: a list; several: a column each
    labels: tuple[str, ...] = ()  # of the choice columns
    wrong: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # a column per choice, set for the right one
    choice_explanations: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    extras: list[str] = field(default_factory=list)

    @property
    def holds_questions(self) -> bool:
        return self.stem is not None and bool(self.choices or self.keys or self.wrong)

    @property
    def is_complete(self) -> bool:
        return bool(self.stem and (self.choices or self.wrong) and (self.keys or self.flags))

    def blank_values(self) -> dict[str, object]:
        names = [name for names in self.places().values() for name in names]
        return dict.fromkeys(names + self.extras)

    def places(self) -> dict[str, list[str]]:
        """Our fields, each with the names that it is read from."""
        return {
            "stem": [self.stem] if self.stem else [],
            "choices": self.choices,
            "wrong": self.wrong,
            "key": self.keys + self.flags,
            **{role: [name] for role, name in self.details.items()},
            "choice_explanations": self.choice_explanations,
        }


def layout_of(names: Sequence[str], pinned: Pinned) -> Layout:
    roles = _roles(names, pinned)
    layout = Layout()
    _place_answers(layout, roles)
    has_choices = layout.choices or layout.wrong
    stems = roles["stem"] or (roles["vague_stem"] if has_choices else [])
    if stems:
        layout.stem, layout.stem_lang = stems[0][0], stems[0][1].lang
    layout.details = {role: roles[role][0][0] for role in DETAILS if roles[role]}
    layout.choice_explanations = _by_label(roles["choice_explanations"])
    used = {name for names_of_field in layout.places().values() for name in names_of_field}
    layout.extras = [name for name in names if name not in used]
    return layout


def pinned_names(pinned: Pinned) -> dict[str, tuple[str, ...]]:
    """The names that the operator gave for each field."""
    given = {role: names for role, names in pinned if names and role != "key_reading"}
    return {role: (names,) if isinstance(names, str) else names for role, names in given.items()}


def _roles(names: Sequence[str], pinned: Pinned) -> _Roles:
    """The names that could fill each role, the best first."""
    roles: _Roles = defaultdict(list)
    pins = pinned_names(pinned)
    for role, wanted in pins.items():
        for name in (name for want in wanted for name in names if same_name(name, want)):
            detected = meaning_of(name) or Meaning(role)
            roles[role].append((name, Meaning(role, 0, detected.label, detected.lang)))
    taken = {name for found in roles.values() for name, _ in found}
    closed = set(pins)
    if closed & {"choices", "wrong"}:
        closed |= {"choices", "choice", "wrong"}
    for name in names:
        meaning = meaning_of(name)
        if meaning and name not in taken and meaning.role not in closed:
            roles[meaning.role].append((name, meaning))
    if "choices" in pins:
        roles["pinned_choices"] = roles.pop("choices", [])
    for found in roles.values():
        found.sort(key=lambda pair: pair[1].rank)
    _keep_one_language(roles)
    return roles


def same_name(name: str, wanted: str) -> bool:
    return name == wanted or compact(name) == compact(wanted) != ""


def _keep_one_language(roles: _Roles) -> None:
    """Of `question_en` and `question_de`, the first is read, with the fields that go with it."""
    lang = roles["stem"][0][1].lang if roles["stem"] else None
    for role, found in roles.items():
        roles[role] = [pair for pair in found if pair[1].lang in (None, lang)] or found


def _place_answers(layout: Layout, roles: _Roles) -> None:
    layout.keys = [name for name, _ in roles["key"]]
    lists = [name for name, _ in roles["choices"]]
    columns = [pair for pair in roles["choice"] if pair[1].rank == roles["choice"][0][1].rank]
    if not any(meaning.label in ("b", "1", "2") for _, meaning in columns):
        columns = columns[:1]  # stray letters, such as `a` and `g`
    if roles["pinned_choices"]:
        layout.choices = [name for name, _ in roles["pinned_choices"]]
        layout.labels = tuple(m.label or name.lower() for name, m in roles["pinned_choices"])
    elif len(columns) > 1:
        layout.choices = _by_label(columns)
        layout.labels = tuple(sorted((meaning.label or "" for _, meaning in columns), key=_order))
    elif lists:
        layout.choices = _alike(lists, lists[0])
        # Beside `options`, `answers` are the right ones.
        layout.keys = layout.keys or [name for name in lists if name not in layout.choices]
    else:
        answers = [name for name, meaning in roles["key"] if meaning.rank == PLAIN_ANSWER]
        layout.choices = _take_repeated(answers)
        layout.keys = [name for name in layout.keys if name not in layout.choices]
        if not layout.keys and columns and columns[0][1].label == "a":  # the headings Q and A
            layout.keys = [columns[0][0]]

    if len(layout.choices) < 2 and roles["wrong"] and layout.keys:
        layout.wrong = [name for name, _ in roles["wrong"]]
    if layout.choices:
        layout.flags = _by_label(roles["flag"])
    if len(layout.choices) > 1 and not layout.flags:
        layout.flags = _take_repeated(layout.keys, len(layout.choices))
    if len(layout.choices) < 2 and not layout.keys and not layout.flags:
        last_resort = roles["data_set_key" if layout.choices else "truth_key"]
        layout.keys = [name for name, _ in last_resort[:1]]


def _order(label: str) -> tuple[int, str]:
    return len(label), label


def _by_label(found: list[tuple[str, Meaning]]) -> list[str]:
    return [name for name, _ in sorted(found, key=lambda pair: _order(pair[1].label or ""))]


def _alike(names: list[str], one: str) -> list[str]:
    heading = unrepeated(one)
    return [name for name in names if unrepeated(name) == heading]


def _take_repeated(keys: list[str], at_least: int = 2) -> list[str]:
    """Remove and return a heading that repeats: `Answer, Answer, Answer` is no key."""
    groups = defaultdict(list)
    for name in keys:
        groups[unrepeated(name)].append(name)
    group = next((group for group in groups.values() if len(group) >= at_least), [])
    keys[:] = [name for other in groups.values() if other is not group for name in other]
    return group
