import json
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.core.errors import QwsyncError
from qwsync.screens.models.causal import CausalModel
from qwsync.screens.models.scoring import Windowing
from tests.support.canary import BOS, canary, example, torch  # noqa: F401
from tests.support.plain_scoring import PlainScorer

TINY = {
    "vocab_size": 2000,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "max_position_embeddings": 64,
    "initializer_range": 0.5,
}


@pytest.fixture
def trained(request):
    return request.getfixturevalue("canary")


def orders(trained, size, number):
    examples = list(map(example, trained.records(10)[:size]))
    return [tuple(random.Random(seed).sample(examples, size)) for seed in range(number)]


def untrained(trained, kind, head="AutoModelForCausalLM", **settings):
    import transformers

    transformers.set_seed(0)
    config = transformers.AutoConfig.for_model(kind, **TINY | settings)
    getattr(transformers, head).from_config(config).save_pretrained(kind)
    transformers.AutoTokenizer.from_pretrained(trained.model).save_pretrained(kind)
    return kind


@pytest.mark.parametrize(
    ("size", "number", "context", "stride"),
    [(2, 3, None, None), (10, 10, None, None), (200, 1, None, None), (5, 3, 16, 15), (2, 2, 9, 1)],
)
def test_scores_equal_a_plain_loops(trained, size, number, context, stride):
    plain, shuffles = PlainScorer(trained.model), orders(trained, size, number)
    model = CausalModel(str(trained.model), context, stride)
    expected = [plain.score(order, context or 128, stride or 64) for order in shuffles]
    assert model.score(shuffles) == pytest.approx(expected, abs=1e-3)
    assert model.tokens_scored == number * sum(len(plain.encode(text)) for text in shuffles[0])


def test_a_model_that_scales_its_logits_is_scored_with_them(trained, monkeypatch):
    monkeypatch.setattr("qwsync.screens.models.causal.LOGITS_AT_ONCE", 50_000)
    folder, shuffles = untrained(trained, "granite", logits_scaling=4.0), orders(trained, 5, 2)
    expected = [PlainScorer(folder).score(order, 64, 32) for order in shuffles]
    assert CausalModel(folder).score(shuffles) == pytest.approx(expected, abs=1e-3)


def test_a_special_token_in_a_question_stays_text(trained):
    model = CausalModel(str(trained.model))
    model.score([(f"{BOS}\n",)])
    assert model.tokens_scored > 2


@given(st.integers(2, 300), st.integers(4, 40), st.integers(1, 39))
def test_windows_count_each_token_once(length, context, stride):
    windows = Windowing(context, min(stride, context - 1)).windows(length, 1)
    counted = [at for window in windows for at in range(window.first_counted, window.end)]
    assert counted == list(range(1, length))
    assert all(one.start < one.first_counted and one.size <= context for one in windows)


@pytest.mark.parametrize(
    ("limit", "context", "stride"), [(128, 129, None), (128, None, 128), (None, None, None)]
)
def test_an_impossible_window_is_refused(limit, context, stride):
    with pytest.raises(QwsyncError, match=r"--context|--stride"):
        Windowing.of("model", limit, context, stride)


def test_a_masked_model_is_refused(trained):
    with pytest.raises(QwsyncError, match="no causal"):
        CausalModel(untrained(trained, "bert"))


def test_a_model_without_its_output_layer_is_refused(trained):
    with pytest.raises(QwsyncError, match="no weights for lm_head"):
        CausalModel(untrained(trained, "llama", "AutoModel"))


@pytest.mark.parametrize("spoilt", ["model.safetensors", "config.json", "tokenizer*"])
def test_a_damaged_folder_is_refused(trained, spoilt):
    shutil.copytree(trained.model, "copy", ignore=shutil.ignore_patterns(spoilt))
    with pytest.raises(QwsyncError, match="copy"):
        CausalModel("copy")


def test_a_models_own_code_is_not_run(trained):
    shutil.copytree(trained.model, "custom")
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    Path("custom/config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    Path("custom/own.py").write_text("open('ran', 'w').close()")
    with pytest.raises(QwsyncError, match="code of its own"):
        CausalModel("custom")
    assert not Path("ran").exists()
