"""Texts compared by their runs of letters, which names, numbers and related words share."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qwsync.match.keys import readable

Numbers = NDArray[np.int64]

_LONGEST = 400  # characters of a text that count
_BATCH = 1000  # texts
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ACCENT = re.compile("[\u0300-\u036f]")
_NOT_A_LETTER = re.compile(r"[^\w+=<>*/^%#\u0900-\u0dff]+")
_IN_A_NUMBER = re.compile(r"(?<=\d)[ ,.'](?=\d{3}\b)")

_GRAM_SIZES = (2, 3)
_GRAM_BITS = 20
# A gram in fewer texts than this share counts no more, so that a bank's size changes no verdict.
_RAREST = 1 / 1000
_FEW_TEXTS = 30


def folded(text: str) -> str:
    """Without case, accents and punctuation, and with a space at each end."""
    text = readable(text[: 4 * _LONGEST]).casefold()
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return f" {_NOT_A_LETTER.sub(' ', _IN_A_NUMBER.sub('', text)).strip()[:_LONGEST]} "


def grams(
    texts: Sequence[str], sizes: Sequence[int], bits: int
) -> Iterator[tuple[Numbers, Numbers]]:
    """Batch after batch, each text's position beside each of its grams' hashes."""
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        letters = np.frombuffer("".join(batch).encode("utf-32-le", "replace"), np.uint32)
        owners = np.repeat(np.arange(start, start + len(batch)), [len(text) for text in batch])
        hashes, found = np.zeros(len(letters), np.uint64), []
        for size in range(1, max(sizes) + 1):
            ends = letters[size - 1 :]
            hashes = (hashes[: len(ends)] + ends) * _MIXER
            hashes ^= hashes >> np.uint64(29)
            if size in sizes:
                is_whole = owners[: len(ends)] == owners[size - 1 :]
                short = (hashes >> np.uint64(64 - bits)).astype(np.int64)
                found.append((owners[: len(ends)] << bits | short)[is_whole])
        both = np.sort(np.concatenate(found))
        both = both[np.diff(both, prepend=-1) != 0]
        yield both >> bits, both & ((1 << bits) - 1)


def spelling_vectors(by_language: Sequence[Sequence[str]], width: int) -> NDArray[np.int8]:
    """A row for each folded text, language after language. Rare grams weigh most.

    Grams share the columns, with random signs, which blurs a cosine by about 1/√width.
    """
    shares = np.full(1 << _GRAM_BITS, _RAREST)
    for texts in by_language:
        counts = np.zeros(1 << _GRAM_BITS)
        for _, hashes in grams(texts, _GRAM_SIZES, _GRAM_BITS):
            np.add.at(counts, hashes, 1.0)
        # By language, or the `welche` of a bank's few German questions would pass for rare.
        np.maximum(shares, (counts - 1) / (len(texts) + _FEW_TEXTS), out=shares)
    weights = -np.log(shares)
    weights[len(weights) // 2 :] *= -1

    texts = [text for of_language in by_language for text in of_language]
    vectors = np.zeros((len(texts), width), np.int8)
    batches = zip(range(0, len(texts), _BATCH), grams(texts, _GRAM_SIZES, _GRAM_BITS), strict=True)
    for start, (owners, hashes) in batches:
        rows = vectors[start : start + _BATCH]
        cells = (owners - start) * width + hashes % width
        rows[:] = as_bytes(np.bincount(cells, weights[hashes], rows.size).reshape(rows.shape))
    return vectors


def as_bytes(vectors: NDArray[Any]) -> NDArray[np.int8]:
    """The same directions, in a quarter of the memory."""
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.asarray(np.rint(vectors * (127 / largest)), np.int8)
