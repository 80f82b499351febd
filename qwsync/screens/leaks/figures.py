"""The figures of one language, under their keys without the leading `leak.`."""

from qwsync.core.report import Metric, NotEvaluated
from qwsync.screens.language.words import ENGLISH
from qwsync.screens.leaks.features import FEATURES, Feature, Measured
from qwsync.screens.leaks.guesser import guesser_score
from qwsync.screens.leaks.randomisation import MIN_ITEMS, Standing, Trial

Figures = dict[str, Metric | NotEvaluated]

TOO_FEW = NotEvaluated(f"a verdict needs {MIN_ITEMS} multiple-choice questions of one language")
_NO_ORDER = NotEvaluated("the source gives the choices no order")
_FEW_ORDERED = NotEvaluated(f"fewer than {MIN_ITEMS} questions have their choices in an order")
_NOT_ENGLISH = NotEvaluated("defined for English only")
_NO_LANGUAGE = NotEvaluated(
    "defined for English only, and no language is given (for files, pass --assume-lang)"
)
_NO_CUE = NotEvaluated("in no question does one choice alone share the most words with the stem")
_OF_THE_SET = ("chance", "z_limit", "position.verdict", "cue.fires", "cue.accuracy")


def no_figures(why: NotEvaluated) -> Figures:
    keys = [key for feature in FEATURES for key in _keys_of(feature)]
    return dict.fromkeys([*keys, *_OF_THE_SET, "guesser.score"], why)


def figures_of(measured: Measured, standings: dict[Feature, Standing], trial: Trial) -> Figures:
    figures: Figures = {
        "items": trial.items,
        "verdict": trial.overall or TOO_FEW,
        "chance": float((1 / measured.layout.sizes).mean()),
        "z_limit": trial.z_limit,
    }
    not_english = _NOT_ENGLISH if measured.lang else _NO_LANGUAGE
    for feature in FEATURES:
        figures |= dict.fromkeys(_keys_of(feature), not_english)
        if feature in standings:
            figures |= _of_feature(feature, standings[feature], trial)
        if measured.lang == ENGLISH:
            figures[f"{feature.name}.line"] = feature.line(trial.items)
    figures |= _of_places(measured, trial) | _of_cue(measured)
    figures["guesser.score"] = guesser_score(measured)
    return figures


def _keys_of(feature: Feature) -> list[str]:
    raw = ["z_raw"] if feature.name == "chars" else []
    ends = ["gap", "unique_max", "z", *raw, "edge", "verdict", "line"]
    return [f"{feature.name}.{end}" for end in ends]


def _of_feature(feature: Feature, standing: Standing, trial: Trial) -> Figures:
    outcome = trial.features[feature]
    figures: Figures = {
        "gap": float((standing.key - standing.wrong).mean()),
        "unique_max": float((standing.score_high == 1).mean()),
        "z": outcome.z,
        "edge": outcome.edge,
        "verdict": trial.verdict(outcome) or TOO_FEW,
    }
    if feature.name == "chars":
        figures["z_raw"] = outcome.z_raw
    return {f"{feature.name}.{end}": value for end, value in figures.items()}


def _of_places(measured: Measured, trial: Trial) -> Figures:
    if not trial.places:
        return {"position.verdict": _NO_ORDER}
    figures: Figures = {}
    for place, (letter, outcome) in enumerate(trial.places.items()):
        is_key = measured.layout.key_places[outcome.rows] == place
        figures[f"position.{letter}"] = float(is_key.mean())
        figures[f"position.{letter}.z"] = outcome.z
    why_none = TOO_FEW if trial.items < MIN_ITEMS else _FEW_ORDERED
    figures["position.verdict"] = trial.position_verdict or why_none
    return figures


def _of_cue(measured: Measured) -> Figures:
    layout = measured.layout
    picks = layout.picks(measured.shared)
    fires = layout.highest(picks) == 1
    accuracy = float(layout.of_keys(picks)[fires].mean()) if fires.any() else _NO_CUE
    return {"cue.fires": float(fires.mean()), "cue.accuracy": accuracy}
