"""A Hugging Face causal model on the CPU, which scores orders of examples."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from qwsync.core.errors import QwsyncError, import_extra
from qwsync.core.words import excerpt, listed
from qwsync.screens.models.scoring import ContextWindow, Estimate, Order, Windowing

BATCH_TOKENS = 1024
LOGITS_AT_ONCE = 16_000_000  # of four bytes each
TIMED_TOKENS = 256  # the longest window that a dry run scores
_NEEDED_BY = "A local model"


class CausalModel:
    def __init__(self, name: str, context: int | None = None, stride: int | None = None) -> None:
        self.name = name
        self.tokens_scored = 0
        self._torch = import_extra("torch", "lm", _NEEDED_BY)
        self._tokenizer, self._model = _load(name)
        self._tokens: dict[str, list[int]] = {}
        self._newline = self._encode("\n")
        limit = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        self._windowing = Windowing.of(name, limit, context, stride)
        with self._torch.inference_mode():
            self._require_causal()
            self._has_plain_head = self._head_gives_the_logits()

    def score(self, orders: Sequence[Order]) -> list[float]:
        """Orders of the same examples are equally long, so their windows batch with no padding."""
        length = self._length(orders[0])
        windows = self._windowing.windows(length, len(self._newline))
        at_once = max(1, BATCH_TOKENS // windows[0].size)
        scores: list[float] = []
        for at in range(0, len(orders), at_once):
            rows = self._rows(orders[at : at + at_once])
            by_window = [self._score_window(rows, window) for window in windows]
            scores += self._torch.stack(by_window).sum(dim=0).tolist()
        self.tokens_scored += len(orders) * (length - len(self._newline))
        return scores

    def estimate(self, groups: Sequence[tuple[Order, int]]) -> Estimate:
        """Tokens are counted, and the time is scaled from that of one short batch."""
        counted = fed = 0
        for order, orders in groups:
            length = self._length(order)
            counted += orders * (length - len(self._newline))
            windows = self._windowing.windows(length, len(self._newline))
            fed += orders * sum(window.size for window in windows)
        return Estimate(counted, fed * self._seconds_a_token(groups[0][0]) if groups else 0)

    def _seconds_a_token(self, order: Order) -> float:
        size = min(self._length(order), self._windowing.context, TIMED_TOKENS)
        rows = self._rows([order] * (TIMED_TOKENS // size))
        started = time.perf_counter()
        self._score_window(rows, ContextWindow(0, 1, size))
        return (time.perf_counter() - started) / (len(rows) * size)

    def _encode(self, text: str) -> list[int]:
        if text not in self._tokens:
            encoded = self._tokenizer(
                text, add_special_tokens=False, split_special_tokens=True, verbose=False
            )
            tokens = self._tokens[text] = encoded["input_ids"]
            if not tokens or max(tokens) >= self._model.get_input_embeddings().weight.shape[0]:
                raise QwsyncError(
                    f"The tokenizer of {self.name} is missing, is another model's, or has no token "
                    "for a newline. Give a causal model, such as gpt2, with its own tokenizer."
                )
        return self._tokens[text]

    def _length(self, order: Order) -> int:
        return len(self._newline) + sum(len(self._encode(example)) for example in order)

    def _rows(self, orders: Sequence[Order]) -> Any:
        rows = [list(chain(self._newline, *map(self._encode, order))) for order in orders]
        return self._torch.tensor(rows)

    def _score_window(self, rows: Any, window: ContextWindow) -> Any:
        torch = self._torch
        tokens = rows[:, window.start : window.end]
        first = window.first_counted - window.start
        targets = tokens[:, first:].flatten()
        try:
            with torch.inference_mode():
                losses = list(self._losses(tokens, first, targets))
        except (MemoryError, RuntimeError) as error:
            raise QwsyncError(
                f"{self.name} failed on {window.size:,} tokens: {excerpt(str(error), 200)} "
                "If memory ran out, give a shorter --context."
            ) from None
        return -torch.cat(losses).view(len(rows), -1).double().sum(dim=1)

    def _losses(self, tokens: Any, first: int, targets: Any) -> Iterator[Any]:
        """A piece at a time, since the logits of a long window can take gigabytes."""
        head = self._model.get_output_embeddings()
        outputs = self._hidden(tokens) if self._has_plain_head else self._logits(tokens)
        outputs = outputs[:, first - 1 : -1].flatten(0, 1)
        size = max(1, LOGITS_AT_ONCE // len(self._tokenizer))
        for piece, wanted in zip(outputs.split(size), targets.split(size), strict=True):
            logits = head(piece) if self._has_plain_head else piece
            yield self._torch.nn.functional.cross_entropy(logits, wanted, reduction="none")

    def _hidden(self, tokens: Any) -> Any:
        return self._model.base_model(input_ids=tokens, use_cache=False)[0]

    def _logits(self, tokens: Any) -> Any:
        return self._model(input_ids=tokens, use_cache=False).logits

    def _require_causal(self) -> None:
        """A masked model, such as BERT, loads too, but sees the tokens that it is to predict."""
        one, other = self._logits(self._torch.tensor([[5, 6], [5, 7]]))[:, 0]
        if not self._torch.allclose(one, other, atol=1e-3):
            raise QwsyncError(f"{self.name} is no causal language model. Give one such as gpt2.")

    def _head_gives_the_logits(self) -> bool:
        """Some models, such as Gemma 2, scale or cap what their output layer gives."""
        tokens = self._torch.tensor([[5, 6]])
        try:
            plain = self._model.get_output_embeddings()(self._hidden(tokens))
        except (RuntimeError, TypeError):
            return False
        return bool(self._torch.equal(plain, self._logits(tokens)))


def _load(name: str) -> tuple[Any, Any]:
    transformers = import_extra("transformers", "lm", _NEEDED_BY)
    try:
        with _quiet(transformers.logging):
            model, loading = transformers.AutoModelForCausalLM.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the hub and each file format raise kinds of their own
        cause = excerpt(str(error), 300)
        if "trust_remote_code" in str(error):
            cause = "It comes with code of its own, which qwsync never runs."
        raise QwsyncError(
            f"Cannot load the model {name}: {cause}\n"
            "Give the name of a causal model on the Hugging Face hub, or a folder that holds one."
        ) from None
    if missing := sorted(loading["missing_keys"]):
        raise QwsyncError(
            f"{name} is no whole causal language model: it has no weights for {listed(missing, 3)}."
        )
    return tokenizer, model.float().eval()


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
