"""Language labels as people type them, and the language that each one names."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache

from qwsync.corpus import vocabulary

# Languages whose short texts the detector can't tell apart.
_KIN = ("bs hr sr", "id ms", "da nn no", "xh zu")
_FAMILY = {code: kin for kin in _KIN for code in kin.split()}


def _parts(label: str) -> list[str]:
    return re.split("[-_]", label.strip().lower())


@lru_cache(maxsize=1024)
def language_of(label: str) -> str:
    """`de` for `DE`, `ger`, `de_AT` and `German`. An unknown label stays, in lower case."""
    code = _parts(vocabulary.language(label.strip()))[0]
    if len(code) > 2:
        from iso639 import Lang, is_language  # slow to load, and seldom needed

        name = code if len(code) == 3 else code.title()
        if is_language(name):
            code = Lang(name).pt1 or Lang(name).pt3 or code
    return "no" if code == "nb" else code


@lru_cache(maxsize=1024)
def english_name(code: str) -> str:
    """`Greek` for `el`, whose full name is `Modern Greek (1453-)`."""
    from iso639 import Lang, is_language

    if not is_language(code):
        return code
    return str(Lang(code).name).partition(" (")[0].removeprefix("Modern ")


def are_kin(a: str, b: str) -> bool:
    return _FAMILY.get(a, a) == _FAMILY.get(b, b)


def usual_spellings(counts: Mapping[str, int], default: str) -> dict[str, str]:
    """For each label that is another spelling of one in use, that one.

    `default` is the site's own label, which always wins. Otherwise a well-formed label wins, then
    the commonest. `pt-BR` beside `pt` is a pool of its own, but `de-DE` beside `de` is not.
    """
    spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for label, count in counts.items():
        spellings[_pool(label)][label] = count
    if _pool(default) in spellings:
        spellings[_pool(default)][default] += 0
    usual = {}
    for labels in spellings.values():
        best = max(
            labels,
            key=lambda one: (one == default, _is_tidy(one), "_" not in one, labels[one], one),
        )
        usual.update({label: best for label in labels if label != best})
    # `de_AT` is no valid label, so it joins `de` unless there is a `de-AT`.
    for label in counts:
        if "_" in usual.get(label, label):
            others = (one for one in spellings.get(_pool(label)[:1], ()) if "_" not in one)
            plain = next(others, language_of(label))
            usual[label] = usual.get(plain, plain)
    return {label: right for label, right in usual.items() if label != right}


def usual_label(code: str, counts: Mapping[str, int], default: str) -> str:
    """The label that a bank with these labels gives to questions in a language."""
    usual = usual_spellings(counts, default)
    labels = [*sorted(counts, key=lambda one: (one != default, -counts[one], one)), default]
    label = next((label for label in labels if language_of(label) == code), code)
    return usual.get(label, label)


def _pool(label: str) -> tuple[str, ...]:
    code = language_of(label)
    return (code, *(part for part in _parts(label)[1:] if part != code))


def _is_tidy(label: str) -> bool:
    return re.fullmatch(r"[a-z]{2}(-[A-Za-z0-9]+)*", label) is not None
