"""py3langid's model of languages, run on many texts at once."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import py3langid
from numpy.typing import NDArray
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from qwsync.core.errors import QwsyncError
from qwsync.files import cache_folder, replacing

Scores = NDArray[np.float32]
Tables = dict[str, NDArray[Any]]

NO_LANGUAGE = "zxx"  # the model's name for numbers, code and the like
_MOST_BYTES = 200  # of a text; more would not change the verdict
_BATCH = 500  # texts, whose scores fit the processor's cache
_TABLES = ("codes", "rows", "moves", "features", "weights")


class Detector:
    """The library judges one text a call, which takes several times as long for a bank."""

    def __init__(self, tables: Tables) -> None:
        self.codes: list[str] = tables["codes"].tolist()  # twice if in two scripts
        # An automaton reads the bytes. A state names a feature, or -1 for the row of zeros.
        self._rows, self._moves = tables["rows"], tables["moves"]
        self._features, self._weights = tables["features"], tables["weights"]

    def scores(self, texts: Sequence[str]) -> Scores:
        """For each text and each of `codes`, the log of its chance, but for a constant."""
        encoded = [_encoded(text) for text in texts]
        sizes = np.fromiter(map(len, encoded), np.intp, len(encoded))
        by_size = np.argsort(sizes)
        scores = np.zeros((len(texts), len(self.codes)), np.float32)
        for start in range(0, len(texts), _BATCH):
            batch = by_size[start : start + _BATCH]
            scores[batch] = self._sums([encoded[at] for at in batch], sizes[batch])
        # The library's own scaling, under which texts of all lengths are judged alike.
        scores *= (np.log(2) / np.sqrt(np.maximum(sizes, 1))).astype(np.float32)[:, None]
        return scores

    def _sums(self, texts: list[bytes], sizes: NDArray[np.intp]) -> Scores:
        columns = np.array(texts, "S").view(np.uint8).reshape(len(texts), -1).T
        features = np.empty(columns.shape, np.int32)
        states = np.zeros(len(texts), np.intp)
        for at, column in enumerate(columns):
            states = self._moves[self._rows[states] + column]
            features[at] = self._features[states]
        features[np.arange(len(columns))[:, None] >= sizes] = -1
        # A feature counts once, so that a repeated name does not outweigh the sentence.
        features.sort(axis=0)
        features[1:][features[1:] == features[:-1]] = -1
        sums = np.zeros((len(texts), len(self.codes)), np.float32)
        features.sort(axis=0)  # which gathers the gaps in rows that can be skipped
        for row in features[features.max(axis=1) >= 0]:
            sums += self._weights.take(row, axis=0)
        return sums


def _encoded(text: str) -> bytes:
    start = unicodedata.normalize("NFC", text[:_MOST_BYTES])
    return (start.lower() if start.isupper() else start).encode(errors="replace")[:_MOST_BYTES]


@cache
def detector() -> Detector:
    """Unpacking the model takes longer than a small audit, so its tables are kept in the cache."""
    folder = cache_folder() / f"languages-{py3langid.__version__}"
    with suppress(OSError, ValueError, EOFError):
        mapped = {name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in _TABLES}
        return Detector({name: np.asarray(table) for name, table in mapped.items()})
    tables = _unpacked()
    with suppress(OSError, QwsyncError):  # without a cache, each run unpacks the model
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            with replacing(folder / f"{name}.npy") as partial, partial.open("wb") as file:
                np.save(file, table)
    return Detector(tables)


def _unpacked() -> Tables:
    try:
        model = LanguageIdentifier.from_model_file(MODEL_FILE)
    except OSError as error:
        raise QwsyncError(
            f"Cannot unpack the language detector: {error}. "
            "Set TMPDIR to a folder with 100 MB free."
        ) from None
    # The model's other languages are dialects and creoles, which pass for their neighbours.
    kept = [at for at, code in enumerate(model.nb_classes) if len(code) == 2 or code == NO_LANGUAGE]
    weights = np.zeros((len(model.nb_ptc) + 1, len(kept)), np.float32)
    weights[:-1] = model.nb_ptc.take(kept, axis=1)
    return {
        "codes": np.array(model.nb_classes)[kept],
        "rows": np.asarray(model.tk_row).astype(np.intp) << 8,
        "moves": np.asarray(model.tk_nextmove),
        "features": np.array(model.tk_output, np.int32),
        "weights": weights,
    }
