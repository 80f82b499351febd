"""A tiny GPT-2 that is trained on known numbers of copies of sets of trivia questions."""

import gzip
import json
import os
import random
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.needs import module, shared_data

COPIES = (0, 1, 10, 30)
SET_SIZE = 200
BACKGROUND_SIZE = 2000
CONTEXT = 128
BATCH = 4
BOS = "<|start|>"
TRIVIA = "trivia/opentriviaqa.jsonl.gz"


@dataclass(frozen=True)
class Canary:
    folder: Path

    @property
    def model(self):
        return self.folder / "model"

    def pack(self, copies):
        """A set as a JSON array, which is not line-based: its examples are stem and answer."""
        return self.folder / f"copies-{copies}.json"

    def records(self, copies):
        return json.loads(self.pack(copies).read_text())


@pytest.fixture(scope="session")
def torch():
    """On one thread, as the tests run side by side."""
    module("transformers")
    torch = module("torch")
    torch.set_num_threads(1)
    return torch


@pytest.fixture(scope="session")
def canary(torch, tmp_path_factory):
    """Trained once, by whichever worker of the session asks first."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "canary"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "trained").exists():
            train_canary(shared_data(TRIVIA), folder)
            (folder / "trained").touch()
    return Canary(folder)


def example(record):
    return f"{record['stem']} {record['choices'][record['correct_idx']]}\n"


def train_canary(trivia, folder, seed=0):
    rng = random.Random(seed)
    records = _short_questions(trivia)
    rng.shuffle(records)
    background = [example(records.pop()) for _ in range(BACKGROUND_SIZE)]
    canary, documents = Canary(folder), [background]
    for copies in COPIES:
        chosen = [records.pop() for _ in range(SET_SIZE)]
        canary.pack(copies).write_text(json.dumps(chosen))
        documents += [list(map(example, chosen))] * copies
    tokenizer = _train_tokenizer(background)
    windows = [window for texts in documents for window in _windows(texts, tokenizer, rng)]
    rng.shuffle(windows)
    _train_model(windows, tokenizer, seed).save_pretrained(canary.model)
    tokenizer.save_pretrained(canary.model)
    return canary


def _short_questions(trivia):
    with gzip.open(trivia, "rt", encoding="utf-8") as lines:
        by_stem = {record["stem"].casefold(): record for record in map(json.loads, lines)}
    return [
        {key: record[key] for key in ("stem", "choices", "correct_idx")}
        for stem, record in by_stem.items()
        if len(stem) < 90 and "\n" not in stem
    ]


def _train_tokenizer(texts):
    from tokenizers import ByteLevelBPETokenizer, Tokenizer
    from transformers import PreTrainedTokenizerFast

    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator(texts, vocab_size=2000, show_progress=False, special_tokens=[BOS])
    trained = Tokenizer.from_str(learner.to_str())
    return PreTrainedTokenizerFast(tokenizer_object=trained, bos_token=BOS, eos_token=BOS)


def _windows(texts, tokenizer, rng):
    """One copy, rotated, so that no example always meets the same position."""
    tokens = [token for encoded in tokenizer(texts)["input_ids"] for token in encoded]
    offset = rng.randrange(len(tokens))
    tokens = tokens[offset:] + tokens[:offset]
    return [tokens[at : at + CONTEXT] for at in range(0, len(tokens) - CONTEXT + 1, CONTEXT)]


def _train_model(windows, tokenizer, seed):
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    torch.manual_seed(seed)
    config = GPT2Config(
        vocab_size=len(tokenizer),
        n_positions=CONTEXT,
        n_embd=128,
        n_layer=2,
        n_head=4,
        activation_function="gelu_pytorch_tanh",  # GPT-2's own, in one operation
        resid_pdrop=0,
        embd_pdrop=0,
        attn_pdrop=0,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    model = GPT2LMHeadModel(config)
    batches = torch.tensor(windows).split(BATCH)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=len(batches))
    for batch in batches:
        model(batch, labels=batch, use_cache=False).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    return model
