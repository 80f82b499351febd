import json
import sys

import numpy as np
import pytest

from qwsync.config import Config, load_config
from qwsync.core.errors import QwsyncError
from qwsync.match.embeddings import Model, embedder
from tests.support import needs
from tests.support.embeddings import real_embedder

TEXTS = ["Who wrote Hamlet?", "Name the author of the play Hamlet.", "What is the capital of Peru?"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "qwsync"


def configured(folder, table):
    (folder / "qwsync.toml").write_text(f"[embeddings]\n{table}")
    return load_config(folder / "qwsync.toml")


def test_nothing_is_loaded_unless_asked_for(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    enabled = configured(tmp_path, "enabled = true")
    assert embedder(Config(), None) is None
    assert embedder(enabled, False) is None
    for config, asked in ((Config(), True), (enabled, None)):
        with pytest.raises(QwsyncError, match=r"pip install '\.\[embed\]'"):
            embedder(config, asked)


def test_a_rewording_is_closer_than_another_question():
    embed = real_embedder()
    vectors = embed(TEXTS)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-3)
    assert vectors[0] @ vectors[1] > 0.8 > 0.3 > vectors[0] @ vectors[2]
    assert embed([]).shape == (0, 384)
    assert embed(["", "\ud800", "word " * 5000]).shape == (3, 384)


def test_a_translation_is_closer_than_another_question():
    texts = ["What is the capital of Peru?", "秘鲁的首都是哪里？", "Wer schrieb Hamlet?"]
    original, translation, other = real_embedder(multilingual=True)(texts)
    assert original @ translation > 0.8 > 0.3 > original @ other


def test_a_vector_depends_on_its_text_alone_and_is_worked_out_once(cache, monkeypatch):
    together = real_embedder()(TEXTS)
    next(cache.iterdir()).unlink()
    assert (np.vstack([real_embedder()([text]) for text in TEXTS]) == together).all()
    monkeypatch.delattr(Model, "_network")
    assert (real_embedder()(TEXTS[::-1]) == together[::-1]).all()
    assert b"Hamlet" not in next(cache.iterdir()).read_bytes()


def test_a_damaged_cache_is_named(cache):
    embed = real_embedder()
    embed(TEXTS)
    next(cache.iterdir()).write_text("not a database, but long enough to be taken for one")
    with pytest.raises(QwsyncError, match=r"vectors-\w+\.sqlite.*Delete it"):
        embed(TEXTS)


def test_a_folder_of_safetensors_gives_what_transformers_gives(tmp_path):
    needs.module("onnxruntime")
    torch, transformers = needs.module("torch"), needs.module("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers

    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "intermediate_size": 40, "num_attention_heads": 3}
    shape = transformers.BertConfig(
        vocab_size=4, num_hidden_layers=2, initializer_range=0.5, **sizes
    )
    model = transformers.BertModel(shape).eval()
    model.save_pretrained(tmp_path / "mine")
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "a": 1, "b": 2, "c": 3}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "mine" / "tokenizer.json"))
    config = configured(tmp_path, 'model = "mine"')

    mean = model(torch.tensor([[3, 1, 2, 1]]))[0][0].mean(dim=0).detach().numpy()
    _, vector, _ = embedder(config, True)(["a b c c", "c a b a", "b"])
    assert vector == pytest.approx(mean / np.linalg.norm(mean), abs=2e-3)

    (tmp_path / "mine" / "config.json").write_text(json.dumps({"model_type": "mpnet"}))
    with pytest.raises(QwsyncError, match="exported to ONNX"):
        embedder(config, True)(["a"])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([], "no tokenizer.json"),
        (["tokenizer.json"], "none of onnx/"),
        (["tokenizer.json", "model.onnx"], "Cannot use the embedding model mine"),
    ],
)
def test_a_folder_that_holds_no_model_is_refused(tmp_path, files, cause):
    needs.module("onnxruntime")
    (tmp_path / "mine").mkdir()
    for name in files:
        (tmp_path / "mine" / name).write_text("{}")
    with pytest.raises(QwsyncError, match=cause):
        embedder(configured(tmp_path, 'model = "mine"'), True)(TEXTS)
