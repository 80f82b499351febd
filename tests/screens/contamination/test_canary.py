"""Real models: the canary, whose training data is known, and distilgpt2."""

import json
import random
from pathlib import Path

import pytest

from qwsync import api
from tests.support.canary import BOS, example
from tests.support.cli import assert_refused, qwsync
from tests.support.completions import CanaryServer, serving
from tests.support.plain_scoring import PlainScorer


def verdicts(report):
    return [file.verdict for file in report.files]


def test_ten_copies_are_found_and_none_are_not(canary):
    report = api.screen_contamination([canary.pack(10), canary.pack(0)], model=canary.model)
    seen, unseen = report.files
    assert (seen.examples, seen.shards) == (200, 40)
    assert seen.p < 0.001
    assert (seen.p_adjusted, unseen.p_adjusted) == (2 * seen.p, unseen.p)
    assert verdicts(report) == ["contamination_suspected", "no_evidence"]
    assert [finding.refs for finding in report.findings] == [(seen.path,)]
    assert report.metrics["contamination.p_value"] == seen.p_adjusted


def test_the_permutation_test_finds_ten_copies(canary):
    packs = [canary.pack(10), canary.pack(0)]
    options = {"test": "permutation", "permutations": 19, "max_examples": 100, "alpha": 0.11}
    report = api.screen_contamination(packs, model=canary.model, **options)
    assert report.files[0].p == 1 / 20
    assert verdicts(report) == ["contamination_suspected", "no_evidence"]


def test_an_untrained_control_confirms_a_finding(canary, torch):
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    config = AutoConfig.from_pretrained(canary.model, n_embd=8, n_layer=1)
    AutoModelForCausalLM.from_config(config).save_pretrained("control")
    AutoTokenizer.from_pretrained(canary.model).save_pretrained("control")
    options = {"model": canary.model, "control": "control", "permutations": 3}
    report = api.screen_contamination(canary.pack(30), **options)
    assert verdicts(report) == ["contamination_detected"]
    assert report.fails("error")

    dry = api.screen_contamination(canary.pack(30), dry_run=True, **options).metrics
    assert dry["contamination.estimate.tokens"] == report.metrics["contamination.tokens_scored"]
    assert dry["contamination.estimate.seconds"] > 0
    assert dry["contamination.tokens_scored"] == 0


def test_a_times_table_fools_any_model_until_it_is_shuffled(torch):
    table = [
        {"stem": f"{a} x {b} =", "choices": [str(a * b), "0"], "correct_idx": 0}
        for a in range(2, 7)
        for b in range(1, 11)
    ]
    Path("table.json").write_text(json.dumps(table))
    Path("shuffled.json").write_text(json.dumps(random.Random(1).sample(table, len(table))))
    options = {"model": "distilbert/distilgpt2", "permutations": 2}
    alone = api.screen_contamination(["table.json", "shuffled.json"], **options)
    assert verdicts(alone) == ["contamination_suspected", "no_evidence"]
    controlled = api.screen_contamination("table.json", control="openai-community/gpt2", **options)
    assert verdicts(controlled) == ["contamination_inconclusive"]
    assert not controlled.fails("error")


@pytest.fixture
def short_pack(canary):
    """Each of its shards fits the canary's context."""
    records, scorer = canary.records(30), PlainScorer(canary.model)
    shards = [records[at : at + 5] for at in range(0, len(records), 5)]
    short = [one for one in shards if len(scorer.encode("".join(map(example, one)))) < 125]
    Path("short.json").write_text(json.dumps([record for shard in short for record in shard]))
    return "short.json"


def served(canary, manner):
    return serving(CanaryServer(PlainScorer(canary.model), manner))


def test_a_server_gives_the_local_models_result(canary, short_pack):
    local = api.screen_contamination(short_pack, model=canary.model, permutations=3)
    with served(canary, "vllm") as server:
        remote = api.screen_contamination(
            short_pack, model="canary", base_url=server.url, permutations=3
        )
    assert remote.files[0].p == pytest.approx(local.files[0].p, rel=1e-3)
    assert remote.metrics == pytest.approx(local.metrics, rel=1e-3)
    assert verdicts(remote) == ["contamination_suspected"]


def test_a_server_that_is_off_by_one_is_refused_until_it_gets_a_bos(canary, short_pack):
    with served(canary, "off_by_one") as server:
        options = {"model": "canary", "base_url": server.url, "permutations": 3}
        with pytest.raises(api.QwsyncError, match=r"failed the probe.*--bos"):
            api.screen_contamination(short_pack, **options)
        assert len(server.bodies) == 2
        report = api.screen_contamination(short_pack, bos=BOS, **options)
    assert verdicts(report) == ["contamination_suspected"]


def test_a_server_without_prompt_scores_is_refused(canary):
    with (
        served(canary, "no_prompt_scores") as server,
        pytest.raises(api.QwsyncError, match="no scores for a prompt"),
    ):
        api.screen_contamination(canary.pack(10), model="canary", base_url=server.url)


def test_a_shard_must_fit_the_servers_context(canary):
    with (
        served(canary, "vllm") as server,
        pytest.raises(api.QwsyncError, match=r"longer than the context.*--shards"),
    ):
        api.screen_contamination(canary.pack(10), model="canary", base_url=server.url, shards=10)


def test_the_probe_refuses_a_real_llama_server(llama_server):
    Path("pack.jsonl").write_text('{"stem": "1 + 1?", "choices": ["2", "3"], "correct_idx": 0}')
    flags = ["--model", llama_server.model, "--base-url", llama_server.url]
    assert_refused(qwsync("screen", "contamination", "pack.jsonl", *flags), "no scores", "vLLM")
