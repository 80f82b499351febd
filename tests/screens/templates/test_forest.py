import json
import sys
from pathlib import Path

import numpy as np
import pytest

from qwsync import api
from qwsync.api import QwsyncError
from qwsync.screens.templates.features import Features
from qwsync.screens.templates.forest import mean_scores, raised_threshold, trees_of
from tests.support.needs import module, shared_data
from tests.support.templated import listing, rows, table


def stump(tree=(), **changes):
    """A forest that flags an authentic share of at most a half."""
    nodes = {"left": [1, -1, -1], "right": [2, -1, -1], "feature": [5, 0, 0], "cut": [0.5, 0, 0]}
    forest = {
        "format": "qwsync templates forest",
        "format_version": 1,
        "features": Features._fields,
        "matching": {"window": 5, "shortest_piece": 4, "max_distance": 0.25, "mine": True},
        "threshold": 0.8,
        "depth": 1,
        "features_per_split": 3,
        "trees": [{**nodes, "score": [0.5, 0.9, 0.1], **dict(tree)}],
    }
    Path("forest.json").write_text(json.dumps(forest | changes))
    return "forest.json"


@pytest.fixture
def without_learn(monkeypatch):
    for name in ("sklearn.ensemble", "sklearn.model_selection", "scipy.stats"):
        monkeypatch.setitem(sys.modules, name, None)


def test_training_meets_its_target_and_the_file_decides_alike_later(request):
    module("sklearn")
    labels, templates = shared_data("templates/dev.jsonl"), shared_data("templates/templates.txt")
    options = {"templates": templates, "forest": "forest.json", "evaluate": labels}
    trained = api.screen_templates(train=labels, mine=False, **options)
    assert trained.metrics["templates.precision"] >= 0.97
    assert trained.metrics["templates.recall"] >= 0.7
    assert "out of fold" in api.render(trained, "text")
    request.getfixturevalue("without_learn")
    applied = api.screen_templates(**options)
    assert applied.metrics["templates.threshold"] == trained.metrics["templates.threshold"] >= 0.8
    assert applied.metrics["templates.recall"] >= 0.7
    assert "templates.mined" in applied.not_evaluated
    assert [text.score for text in applied.texts] != [text.score for text in trained.texts]


def test_stored_trees_score_as_scikit_learn_does():
    rng = np.random.default_rng(1)
    features = rng.random((400, 6)).astype(np.float32)
    high = features[:, 0] + rng.random(400) > 1
    model = module("sklearn.ensemble").RandomForestClassifier(10, max_depth=4, random_state=0)
    trees = trees_of(model.fit(features[:200], high[:200]))
    expected = model.predict_proba(features)[:, 1]
    assert mean_scores(trees, features) == pytest.approx(expected, abs=1e-4)
    assert not mean_scores(trees_of(model.fit(features, high & False)), features).any()


def test_the_threshold_rises_only_as_far_as_precision_needs():
    scores, high = np.array([0.5, 0.82, 0.85, 0.9, 0.95]), np.array([1, 1, 0, 1, 1], bool)
    assert raised_threshold(scores, high, 0.75) == 0.8
    assert raised_threshold(scores, high, 0.98) == 0.9


def test_labels_that_teach_nothing_write_no_forest():
    module("sklearn")
    same = [{**row, "text": "The same words each time."} for row in rows(20, 20)]
    with pytest.raises(QwsyncError, match="no forest was written"):
        api.screen_templates(train=table(same), forest="forest.json")
    assert not Path("forest.json").exists()


@pytest.mark.parametrize(
    ("records", "words"),
    [
        (rows(19, 40), "needs 20 of each"),
        (rows(40, 19), "needs 20 of each"),
        ([{**row, "prompt": "One"} for row in rows(20, 20)], "5 distinct prompts"),
        (rows(20, 20), r"pip install '\.\[learn\]'"),
    ],
)
def test_training_is_refused_with_the_reason(records, words, without_learn):
    with pytest.raises(QwsyncError, match=words):
        api.screen_templates(train=table(records), forest="forest.json")


def test_a_stored_forest_decides_without_the_extra(without_learn):
    options = {"responses": table(rows(1, 1)), "templates": listing(), "forest": stump()}
    report = api.screen_templates(**options)
    assert [(text.score, text.flagged) for text in report.texts] == [(0.9, True), (0.1, False)]
    with pytest.raises(QwsyncError, match="trained with mining"):
        api.screen_templates(**options, mine=False)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tree": {"left": [0, -1, -1]}}, "node 0 points"),
        ({"tree": {"left": [1, 0, -1], "right": [2, 0, -1]}}, "node 1 points"),
        ({"tree": {"right": [3, -1, -1]}}, "node 0 points"),
        ({"tree": {"right": [-1, -1, -1]}}, "node 0 points"),
        ({"tree": {"feature": [6, 0, 0]}}, "feature"),
        ({"tree": {"cut": [float("nan"), 0, 0]}}, "finite"),
        ({"tree": {"score": [0.5]}}, "differ in length"),
        ({"trees": []}, "trees"),
        ({"threshold": 2}, "threshold"),
        ({"features": ["a"]}, "six"),
        (
            {"matching": {"window": 3, "shortest_piece": 4, "max_distance": 0, "mine": 1}},
            "matching",
        ),
        ({"format_version": 2}, "newer"),
        ({"format": "qwsync templates history"}, "not a qwsync templates forest"),
    ],
)
def test_a_damaged_forest_is_refused(changes, words):
    with pytest.raises(QwsyncError, match=words):
        api.screen_templates(responses=table(rows(1, 1)), forest=stump(**changes))
