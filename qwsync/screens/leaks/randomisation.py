"""The test: how would the key score, had it been drawn at random from its own choices?"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from string import ascii_lowercase
from typing import Self

import numpy as np

from qwsync.screens.leaks.features import ChoiceGroups, Feature, Floats, Ints, Measured

MIN_ITEMS = 20
MIN_EDGE = 0.10
_TAIL = 0.005
_VERDICTS = ("ok", "slight", "leak")


@dataclass(frozen=True)
class KeyScore:
    """How the key stands among its choices by one feature, with an entry for each question."""

    key: Floats
    wrong: Floats  # the mean of the wrong choices
    deviation: Floats  # the key minus the mean of all choices
    variance: Floats
    score_high: Floats  # of picking the highest value
    score_low: Floats

    @classmethod
    def of(cls, values: Floats, layout: ChoiceGroups) -> Self:
        key, centred = layout.of_keys(values), layout.centred(values)
        # Equal fractions can leave a variance of 1e-34, which would count as a whole question.
        varies = layout.highest(values) > -layout.highest(-values)
        return cls(
            key=key,
            wrong=(layout.total(values) - key) / (layout.sizes - 1),
            deviation=layout.of_keys(centred) * varies,
            variance=layout.total(centred**2) / layout.sizes * varies,
            score_high=layout.of_keys(layout.picks(values)),
            score_low=layout.of_keys(layout.picks(-values)),
        )


@dataclass(frozen=True)
class Outcome:
    """The test of one feature or place on some questions."""

    rows: Ints  # which questions
    deviation: Floats
    varies: bool
    z: float
    z_raw: float
    deciding_z: float
    score: float  # of the pick that `deciding_z` points to
    chance: float

    @property
    def edge(self) -> float:
        return self.score - self.chance

    def clearest(self, most: int = 10) -> list[int]:
        """The rows whose keys stand out most, in the direction that the set leans."""
        lean = self.deviation if self.deciding_z >= 0 else -self.deviation
        order = np.argsort(-lean, kind="stable")[:most]
        return [int(self.rows[at]) for at in order if lean[at] > 0]


@dataclass(frozen=True)
class LeakTests:
    """Every test on some questions."""

    items: int
    features: dict[Feature, Outcome]
    places: dict[str, Outcome]  # by letter; empty where no question has an order
    z_limit: float
    min_edge: float

    def verdict(self, outcome: Outcome) -> str | None:
        """None where there are too few questions."""
        if len(outcome.rows) < MIN_ITEMS:
            return None
        if abs(outcome.deciding_z) <= self.z_limit:
            return "ok"
        # An edge of exactly a tenth is 0.35 - 0.25, which floats put just under it.
        return "leak" if round(outcome.edge, 9) >= self.min_edge else "slight"

    @property
    def position_verdict(self) -> str | None:
        return worst(map(self.verdict, self.places.values()))

    @property
    def overall(self) -> str | None:
        return worst([*map(self.verdict, self.features.values()), self.position_verdict])


def worst(verdicts: Iterable[str | None]) -> str | None:
    return max(filter(None, verdicts), key=_VERDICTS.index, default=None)


class Tester:
    """Tests any part of a measured set, without reading its text again."""

    def __init__(self, measured: Measured, min_edge: float = MIN_EDGE) -> None:
        self.layout = measured.layout
        self.min_edge = min_edge
        self.key_scores = {
            feature: KeyScore.of(values, self.layout) for feature, values in measured.values.items()
        }

    def trial(self, rows: Ints, groups: int = 1) -> LeakTests:
        """`groups` is the number of such parts that are tested side by side."""
        features = {feature: self._feature(feature, rows) for feature in self.key_scores}
        ordered = rows[self.layout.ordered[rows]]
        letters = ascii_lowercase[: self.layout.sizes[ordered].max(initial=0)]
        places = {letter: self._place(place, ordered) for place, letter in enumerate(letters)}
        # One more, since `chars` is tested twice.
        tests = 1 + sum(outcome.varies for outcome in (*features.values(), *places.values()))
        z_limit = NormalDist().inv_cdf(1 - _TAIL / (tests * groups))
        return LeakTests(len(rows), features, places, z_limit, self.min_edge)

    def _feature(self, feature: Feature, rows: Ints) -> Outcome:
        key_score = self.key_scores[feature]
        return self._outcome(
            rows,
            key_score.deviation[rows],
            key_score.variance[rows],
            (key_score.score_high[rows], key_score.score_low[rows]),
            also_raw=feature.name == "chars",
        )

    def _place(self, place: int, rows: Ints) -> Outcome:
        """A feature that is 1 in this place. In a question too short to have it, all tie."""
        sizes = self.layout.sizes[rows]
        has_place, is_key = sizes > place, self.layout.key_places[rows] == place
        mean = has_place / sizes
        score_high = np.where(has_place, is_key, 1 / sizes)
        score_low = ~is_key / (sizes - has_place)
        return self._outcome(rows, is_key - mean, mean * (1 - mean), (score_high, score_low))

    def _outcome(
        self,
        rows: Ints,
        deviation: Floats,
        variance: Floats,
        scores: tuple[Floats, Floats],
        also_raw: bool = False,
    ) -> Outcome:
        varies = variance > 0
        varying = int(np.count_nonzero(varies))
        z = z_raw = 0.0
        if varying:
            z = float(deviation[varies] @ variance[varies] ** -0.5) / sqrt(varying)
            z_raw = float(deviation.sum()) / sqrt(variance.sum())
        deciding_z = max(z, z_raw, key=abs) if also_raw else z
        score_high, score_low = scores
        return Outcome(
            rows=rows,
            deviation=deviation,
            varies=varying > 0,
            z=z,
            z_raw=z_raw,
            deciding_z=deciding_z,
            score=float((score_high if deciding_z >= 0 else score_low).sum()) / len(rows),
            chance=float((1 / self.layout.sizes[rows]).sum()) / len(rows),
        )
