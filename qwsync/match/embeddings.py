"""Texts as vectors, from a sentence-embedding model on the CPU. It needs the extra `embed`.

It reads and writes files, so the modules that compare questions are given an `Embed`.
"""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qwsync.config import Config
from qwsync.core.errors import QwsyncError, import_extra
from qwsync.core.words import excerpt
from qwsync.files import cache_folder
from qwsync.match.bert import Bert
from qwsync.match.keys import readable

Vectors = NDArray[np.float32]
# Gives a row of length 1 for each text, so that the product of two rows is their cosine.
Embed = Callable[[Sequence[str]], Vectors]

MOST_TOKENS = 128  # of a text; the rest is left out
_PACKAGES = ("onnxruntime", "tokenizers", "safetensors", "huggingface_hub", "threadpoolctl")
_TOKENIZER = "tokenizer.json"
# A model's weights are the first of these that it has: the quickest come first.
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
)
_SAVED_TOGETHER = 500  # texts, which is the most work that Ctrl-C can lose


def embedder(config: Config, asked: bool | None, *, multilingual: bool = False) -> Embed | None:
    """None unless embeddings are asked for: by `asked` or, if that is None, by qwsync.toml."""
    settings = config.embeddings
    if not (settings.enabled if asked is None else asked):
        return None
    return Model(settings.multilingual_model if multilingual else settings.model, config.folder)


class Model:
    """A model of the Hugging Face hub, or a folder, with the vectors that it has already given."""

    def __init__(self, name: str, relative_to: Path) -> None:
        self._name = name
        for package in _PACKAGES:
            import_extra(package, "embed", "--embed")
        folder = relative_to / os.path.expanduser(name)  # noqa: PTH111 - Path's raises on ~typo
        with self._explained():
            self._folder = folder if folder.is_dir() else _from_hub(name)
            self._weights = self._folder / _weights_among(lambda one: (self._folder / one).exists())

    def __call__(self, texts: Sequence[str]) -> Vectors:
        # A lone surrogate, which JSON allows, stops the tokenizer.
        plain = [readable(text).encode(errors="replace").decode() for text in texts]
        known = self._cached_or_new(list(dict.fromkeys(plain or [""])))
        width = len(next(iter(known.values()))) // 2
        rows = np.frombuffer(b"".join(map(known.__getitem__, plain)), np.float16)
        return rows.reshape(len(plain), width).astype(np.float32)

    def _cached_or_new(self, texts: list[str]) -> dict[str, bytes]:
        known: dict[str, bytes] = {}
        with _vector_cache(self._weights) as cache:
            for text in texts:
                query = cache.execute("SELECT vector FROM vectors WHERE text = ?", [_digest(text)])
                if row := query.fetchone():
                    known[text] = row[0]
            new = sorted((text for text in texts if text not in known), key=len)
            for at in range(0, len(new), _SAVED_TOGETHER):
                some = new[at : at + _SAVED_TOGETHER]
                with self._explained():
                    vectors = self._vectors(some)
                known.update(zip(some, vectors, strict=True))
                with cache:
                    rows = zip(map(_digest, some), vectors, strict=True)
                    cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return known

    def _vectors(self, texts: list[str]) -> list[bytes]:
        tokens = [np.array(self._tokenizer.encode(text).ids, np.int64) for text in texts]
        means = [states.mean(axis=0) for states in self._network(tokens)]
        return [(mean / np.linalg.norm(mean)).astype(np.float16).tobytes() for mean in means]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._folder / _TOKENIZER))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_TOKENS)
        return tokenizer

    @cached_property
    def _network(self) -> Callable[[Sequence[NDArray[np.int64]]], list[Vectors]]:
        """Gives a vector for each token of each text."""
        if self._weights.suffix != ".onnx":
            return Bert(self._weights)
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(self._weights, options, ["CPUExecutionProvider"])
        wanted = [one.name for one in session.get_inputs()]

        def run(tokens: NDArray[np.int64]) -> Vectors:
            row = tokens[np.newaxis]
            inputs = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
            states = session.run(None, {name: inputs[name] for name in wanted})[0]
            if states.ndim != 3:
                raise ValueError("it gives no vector for each token")
            return np.asarray(states[0], np.float32)

        def run_each(texts: Sequence[NDArray[np.int64]]) -> list[Vectors]:
            """In a batch, an 8-bit model's vector would depend on the other texts."""
            with ThreadPoolExecutor(os.cpu_count()) as workers:
                return list(workers.map(run, texts))

        return run_each

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub and each file format raise kinds of their own
            raise QwsyncError(
                f"Cannot use the embedding model {self._name}: {excerpt(str(error), 300)}\n"
                "Under [embeddings] in qwsync.toml, name a model of the Hugging Face hub, or a "
                f"folder with {_TOKENIZER} and model.onnx. Or run with --no-embed."
            ) from None


def _weights_among(has: Callable[[str], bool]) -> str:
    if not has(_TOKENIZER):
        raise FileNotFoundError(f"it has no {_TOKENIZER}")
    if not (found := next(filter(has, _WEIGHTS), None)):
        raise FileNotFoundError(f"it has none of {', '.join(_WEIGHTS)}")
    return found


def _from_hub(name: str) -> Path:
    """The model's folder. Once it is downloaded, the hub is not asked again."""
    from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

    def downloaded(file: str) -> bool:
        return isinstance(try_to_load_from_cache(name, file), str)

    if not (downloaded(_TOKENIZER) and any(map(downloaded, _WEIGHTS))):
        files = list_repo_files(name)
        for file in (_TOKENIZER, "config.json", _weights_among(files.__contains__)):
            hf_hub_download(name, file)
    return Path(hf_hub_download(name, _TOKENIZER, local_files_only=True)).parent


@contextmanager
def _vector_cache(weights: Path) -> Iterator[sqlite3.Connection]:
    """One file for each version of a model's weights. It holds digests, and no text."""
    status = weights.stat()
    version = _digest(f"{weights.resolve()} {status.st_size} {status.st_mtime_ns} {MOST_TOKENS}")
    path = cache_folder() / f"vectors-{version.hex()}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB)")
            yield cache
    except (OSError, sqlite3.Error) as error:
        raise QwsyncError(
            f"Cannot use the cache of vectors {path}: {error}. "
            "Delete it, or set XDG_CACHE_HOME to a folder that you can write."
        ) from None


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
