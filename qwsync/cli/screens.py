"""The five screens of question quality."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from qwsync import api
from qwsync.cli.flags import (
    AssumeFlags,
    BenchFlags,
    Flags,
    OptionalPaths,
    WhereFlags,
    option,
    switch,
)
from qwsync.cli.section import Section
from qwsync.core.progress import working

if TYPE_CHECKING:
    from qwsync.core.report import Report

section = Section("Screen the quality of questions", prefix="screen")


@section.command(BenchFlags, WhereFlags, AssumeFlags)
def leaks(
    paths: OptionalPaths = None,
    min_edge: Annotated[
        float, option("SHARE", "What a trick must earn over chance to be a leak.")
    ] = 0.10,
    **shared: Any,
) -> "Report":
    """Test whether a player can find the keys without knowing the subject."""
    with working("Screening"):
        return api.screen_leaks(paths or (), min_edge=min_edge, **shared)


@section.command(BenchFlags, WhereFlags, AssumeFlags)
def flaws(paths: OptionalPaths = None, **shared: Any) -> "Report":
    """Find faults in the writing of single questions."""
    with working("Screening"):
        return api.screen_flaws(paths or (), **shared)


@dataclass
class TemplatesFlags(Flags):
    responses: Annotated[Path | None, option("FILE", "A table of prompt and text to screen.")] = (
        None
    )
    templates: Annotated[
        Path | None, option("FILE", "More templates: one a line, with {gaps}.")
    ] = None
    suggest: Annotated[
        Path | None, option("FILE", "Write the recurring phrases as a template list.")
    ] = None
    train: Annotated[
        Path | None, option("LABELS", "Train --forest on this table of labelled texts.")
    ] = None
    forest: Annotated[
        Path | None, option("FILE", "The forest that decides; with --train, where to write it.")
    ] = None
    min_precision: Annotated[
        float, option("SHARE", "The out-of-fold precision that --train must reach.")
    ] = 0.98
    evaluate: Annotated[
        Path | None, option("LABELS", "Score the decisions against these labels.")
    ] = None
    history: Annotated[
        Path | None, option("FILE", "Remember the texts here, and test new ones for drift.")
    ] = None


NoMine = Annotated[bool, switch("--no-mine", "Don't count recurring phrases as templates.")]


@section.command(BenchFlags, WhereFlags, TemplatesFlags, AssumeFlags)
def templates(paths: OptionalPaths = None, no_mine: NoMine = False, **shared: Any) -> "Report":
    """Find explanations, stems and responses that are mostly stock wording."""
    with working("Screening"):
        return api.screen_templates(paths or (), mine=not no_mine, **shared)


@dataclass
class ReviewFlags(Flags):
    provider: Annotated[str | None, option("anthropic|openai", "The judge's protocol.")] = None
    model: Annotated[str | None, option("NAME", "The judge's model.")] = None
    base_url: Annotated[str | None, option("URL", "A server other than the provider's.")] = None
    judge: Annotated[str | None, option("NAME", "A judge of qwsync.toml.")] = None
    rekey_judge: Annotated[str | None, option("NAME", "Another, for the blind answers.")] = None
    explanation_judge: Annotated[str | None, option("NAME", "Another, for explanations.")] = None
    checks: Annotated[
        list[str] | None,
        option("A,B", "Only these checks; also rekey, and the groups question and explanation."),
    ] = None
    sample: Annotated[int | None, option("N", "Review only N questions, at random.")] = None
    seed: Annotated[int, option("N", "The seed of the sample and of planted faults.")] = 0
    benchmark: Annotated[
        Path | None, option("FILE", "Graded questions to compare difficulty with.")
    ] = None
    pass_score: Annotated[float, option("SCORE", "The share of checks to pass.")] = 0.7
    calibrate: Annotated[
        bool, switch("--calibrate", "Measure the judge on planted or labelled faults.")
    ] = False
    out: Annotated[Path | None, option("DIR", "Write every verdict to this folder.")] = None
    cache: Annotated[
        Path | None, option("FILE", "Where replies are kept (default: qwsync-review.sqlite).")
    ] = None
    concurrency: Annotated[int, option("N", "Calls at a time.")] = 4
    dry_run: Annotated[
        bool, switch("--dry-run", "Send nothing; estimate calls, tokens and cost.")
    ] = False
    price_in: Annotated[float | None, option("PRICE", "Per million input tokens.")] = None
    price_out: Annotated[float | None, option("PRICE", "Per million output tokens.")] = None
    max_cost: Annotated[float | None, option("AMOUNT", "Stop before spending more.")] = None
    max_calls: Annotated[int | None, option("N", "Stop after this many requests.")] = None


@section.command(BenchFlags, WhereFlags, ReviewFlags, AssumeFlags)
def review(paths: OptionalPaths = None, **shared: Any) -> "Report":
    """Have a language model check each question, and answer it blind to find wrong keys."""
    try:
        with working("Reviewing") as step:
            return api.screen_review(paths or (), progress=step.reach, **shared)
    except KeyboardInterrupt:
        os._exit(130)  # a second Ctrl-C: an ordinary exit would wait for the calls under way


@dataclass
class ContaminationFlags(Flags):
    model: Annotated[str, option("NAME|DIR", "A Hugging Face causal model, or one of --base-url.")]
    control: Annotated[str | None, option("MODEL", "A model that cannot have seen the files.")] = (
        None
    )
    base_url: Annotated[str | None, option("URL", "A completions server that scores prompts.")] = (
        None
    )
    bos: Annotated[str | None, option("TEXT", "Start each prompt to the server with this.")] = None
    test: Annotated[str, option("sharded|permutation", "The test.")] = "sharded"
    shards: Annotated[int, option("N", "The most shards to cut a file into.")] = 50
    permutations: Annotated[
        int | None,
        option("N", "Shuffles of a shard (default: 25) or of a whole file (99)."),
    ] = None
    alpha: Annotated[float, option("LEVEL", "Flag an adjusted p under this.")] = 0.05
    max_examples: Annotated[int, option("N", "Test a file's first N.")] = 5000
    render: Annotated[
        str | None, option("FORMAT", "An example's text, as in '{stem} {answer}'.")
    ] = None
    context: Annotated[
        int | None, option("N", "Tokens in a window (default: the model's most).")
    ] = None
    stride: Annotated[int | None, option("N", "Tokens to slide by (default: half a window).")] = (
        None
    )
    seed: Annotated[int, option("N", "The seed of the shuffles.")] = 0
    dry_run: Annotated[bool, switch("--dry-run", "Test nothing; estimate tokens and time.")] = False


@section.command(BenchFlags, WhereFlags, ContaminationFlags, AssumeFlags)
def contamination(paths: OptionalPaths = None, **shared: Any) -> "Report":
    """Test whether a file was in a language model's training data."""
    with working("Scoring") as step:
        return api.screen_contamination(paths or (), progress=step.reach, **shared)
