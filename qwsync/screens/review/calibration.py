"""Measure judges on questions whose faults are known: planted by us, or labelled by people."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from qwsync.core.report import NotEvaluated, Results
from qwsync.screens.review.faults import FAULTS, SIGNALS, Signal, donors_for, labels_of
from qwsync.screens.review.outcomes import Review, ReviewItem
from qwsync.screens.review.report import Detection, Share
from qwsync.screens.review.reviewer import CHECKS_OF_STAGE

SAMPLE = 40


@dataclass
class CalibrationSet:
    """One kind of fault, and the places of the run's items with and without it."""

    signal: Signal
    faulty: list[int] = field(default_factory=list)
    sound: list[int] = field(default_factory=list)


@dataclass
class Calibration:
    figures: tuple[str, ...]  # that the report gives for each trial
    trials: list[CalibrationSet] = field(default_factory=list)
    planted: list[ReviewItem] = field(default_factory=list)  # reviewed after the sample
    left_out: dict[str, str] = field(default_factory=dict)  # a fault or label: why

    def add_set(self, signal: Signal, checks: frozenset[str]) -> CalibrationSet | None:
        if not signal.checks <= checks:
            self.left_out[signal.name] = "--checks leaves out a check that it needs."
            return None
        self.trials.append(CalibrationSet(signal))
        return self.trials[-1]


def with_planted_faults(
    sample: Sequence[ReviewItem], pool: Sequence[ReviewItem], checks: frozenset[str], seed: int
) -> Calibration:
    calibration = Calibration(("recall", "false_alarms"))
    donors = [
        donors_for(item, pool, random.Random(f"{seed} {item.question.stem}")) for item in sample
    ]
    for fault in FAULTS:
        trial = calibration.add_set(fault.signal, checks)
        if trial is None or fault.signal.stage is None:
            continue
        # The whole stage, so that the judge gets the request of a real review.
        stage_checks = CHECKS_OF_STAGE[fault.signal.stage] & checks
        for at, item in enumerate(sample):
            trial.sound.append(at)
            chance = random.Random(f"{seed} {fault.signal.name} {item.question.stem}")
            if item.is_answerable and (faulty := fault.plant(item, donors[at], chance)):
                trial.faulty.append(len(sample) + len(calibration.planted))
                calibration.planted.append(replace(item, question=faulty, checks=stage_checks))
    return calibration


def with_labels(
    sample: Sequence[ReviewItem], names: list[str], checks: frozenset[str]
) -> Calibration:
    calibration = Calibration(("precision", "recall", "false_alarms"))
    labels = [labels_of(item) for item in sample]
    for name in names:
        if name not in SIGNALS:
            calibration.left_out[name] = "No check of the review covers this label."
        elif trial := calibration.add_set(SIGNALS[name], checks):
            trial.faulty = [at for at, given in enumerate(labels) if given.get(name) is True]
            trial.sound = [at for at, given in enumerate(labels) if given.get(name) is False]
    return calibration


def measure(trial: CalibrationSet, reviews: Sequence[Review], now: datetime) -> Detection:
    faulty, sound = (
        Counter(trial.signal.seen_in(reviews[at]) for at in places)
        for places in (trial.faulty, trial.sound)
    )
    return Detection(
        name=trial.signal.name,
        recall=Share(hits=faulty["flagged"], of=faulty["flagged"] + faulty["clear"]),
        false_alarms=Share(hits=sound["flagged"], of=sound["flagged"] + sound["clear"]),
        errors=faulty["error"] + sound["error"],
        measured_at=now,
    )


_NO_FIGURE = {
    "recall": "No question with this fault got a verdict.",
    "false_alarms": "No question without this fault got a verdict.",
    "precision": "No question was flagged for this fault.",
}


def add_figures(
    calibration: Calibration, measures: Sequence[Detection] | NotEvaluated, results: Results
) -> None:
    left_out = {name: NotEvaluated(why) for name, why in calibration.left_out.items()}
    if isinstance(measures, NotEvaluated):
        left_out |= {trial.signal.name: measures for trial in calibration.trials}
        measures = []
    for found in measures:
        for figure in calibration.figures:
            key, share = f"review.calibration.{found.name}.{figure}", getattr(found, figure)
            if share.of:
                results.measure(key, round(share.rate, 4))
                results.measure(f"{key}_interval", share.interval)
            else:
                results.measure(key, NotEvaluated(_NO_FIGURE[figure]))
    for name, why in left_out.items():
        results.skip((f"review.calibration.{name}.{figure}" for figure in calibration.figures), why)
