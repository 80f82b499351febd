"""Run a BERT encoder from its safetensors file, for a model that comes without an ONNX file.

sentence-transformers saves models so, and exporting one to ONNX would need torch.
"""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

States = NDArray[np.float32]  # a row for each token

_BATCH = 500  # tokens


class Bert:
    def __init__(self, weights: Path) -> None:
        from safetensors.numpy import load_file

        config = json.loads(weights.with_name("config.json").read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise ValueError("it is no plain BERT model, so it must be exported to ONNX")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        self._weights: dict[str, States] = {
            name.removeprefix("bert."): values.astype(np.float32, copy=False)
            for name, values in load_file(weights).items()
        }

    def __call__(self, texts: Sequence[NDArray[np.int64]]) -> list[States]:
        """Texts of one length run together, which needs no padding."""
        from threadpoolctl import threadpool_limits

        by_length = defaultdict(list)
        for at, tokens in enumerate(texts):
            by_length[len(tokens)].append(at)
        batches = [
            places[start : start + size]
            for length, places in by_length.items()
            for size in [max(1, _BATCH // max(1, length))]
            for start in range(0, len(places), size)
        ]
        stacked = (np.stack([texts[at] for at in batch]) for batch in batches)
        # BLAS's own threads wait for each other, which takes 8 times as long on a busy machine.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(os.cpu_count()) as workers:
            states = chain.from_iterable(workers.map(self._run, stacked))
            found = dict(zip(chain.from_iterable(batches), states, strict=True))
        return [found[at] for at in range(len(texts))]

    def _run(self, tokens: NDArray[np.int64]) -> States:
        states = (
            self._weights["embeddings.word_embeddings.weight"][tokens]
            + self._weights["embeddings.position_embeddings.weight"][: tokens.shape[1]]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalized(states, "embeddings")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attended(states, f"{layer}.attention.self")
            states += self._linear(attended, f"{layer}.attention.output.dense")
            states = self._normalized(states, f"{layer}.attention.output")
            widened = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states += self._linear(widened, f"{layer}.output.dense")
            states = self._normalized(states, f"{layer}.output")
        return states

    def _attended(self, states: States, name: str) -> States:
        queries, keys, values = (
            self._linear(states, f"{name}.{part}")
            .reshape(*states.shape[:2], self._heads, -1)
            .swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(2, 3) / keys.shape[3] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        mixed: States = shares @ values
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _linear(self, states: States, name: str) -> States:
        rows = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T
        return rows.reshape(*states.shape[:2], -1) + self._weights[f"{name}.bias"]

    def _normalized(self, states: States, name: str) -> States:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: States = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self._epsilon)
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return scaled * weight + bias


def _gelu(x: States) -> States:
    """The usual approximation by tanh, since numpy has no error function."""
    result: States = 0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x)))
    return result
