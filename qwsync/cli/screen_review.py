"""`screen review`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish, show
from qwsync.cli.progress import progress_bar
from qwsync.core.errors import QwsyncError


def _option(metavar: str, description: str) -> object:
    return Option(metavar=metavar, help=description)


def review(
    paths: o.OptionalPaths = None,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    provider: Annotated[str | None, _option("anthropic|openai", "The judge's protocol.")] = None,
    model: Annotated[str | None, _option("NAME", "The judge's model.")] = None,
    base_url: Annotated[str | None, _option("URL", "A server other than the provider's.")] = None,
    judge: Annotated[str | None, _option("NAME", "A judge of qwsync.toml.")] = None,
    rekey_judge: Annotated[str | None, _option("NAME", "Another, for the blind answers.")] = None,
    explanation_judge: Annotated[str | None, _option("NAME", "Another, for explanations.")] = None,
    checks: Annotated[
        list[str] | None,
        _option("A,B", "Only these checks; also rekey, and the groups question and explanation."),
    ] = None,
    sample: Annotated[int | None, _option("N", "Review only N questions, at random.")] = None,
    seed: Annotated[int, _option("N", "The seed of the sample and of planted faults.")] = 0,
    benchmark: Annotated[
        Path | None, _option("FILE", "Graded questions to compare difficulty with.")
    ] = None,
    pass_score: Annotated[float, _option("SCORE", "The share of checks to pass.")] = 0.7,
    calibrate: Annotated[
        bool, Option("--calibrate", help="Measure the judge on planted or labelled faults.")
    ] = False,
    out: Annotated[Path | None, _option("DIR", "Write every verdict to this folder.")] = None,
    cache: Annotated[
        Path | None, _option("FILE", "Where replies are kept (default: qwsync-review.sqlite).")
    ] = None,
    concurrency: Annotated[int, _option("N", "Calls at a time.")] = 4,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Send nothing; estimate calls, tokens and cost.")
    ] = False,
    price_in: Annotated[float | None, _option("PRICE", "Per million input tokens.")] = None,
    price_out: Annotated[float | None, _option("PRICE", "Per million output tokens.")] = None,
    max_cost: Annotated[float | None, _option("AMOUNT", "Stop before spending more.")] = None,
    max_calls: Annotated[int | None, _option("N", "Stop after this many requests.")] = None,
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Have a language model check each question, and answer it blind to find wrong keys."""
    with progress_bar("Reviewing") as progress:
        report = api.screen_review(
            paths or (),
            bench=api.Target(bench, wp, ssh, prefix),
            provider=provider,
            model=model,
            base_url=base_url,
            judge=judge,
            rekey_judge=rekey_judge,
            explanation_judge=explanation_judge,
            checks=checks or None,
            sample=sample,
            seed=seed,
            benchmark=benchmark,
            pass_score=pass_score,
            calibrate=calibrate,
            out=out,
            cache=cache,
            concurrency=concurrency,
            dry_run=dry_run,
            price_in=price_in,
            price_out=price_out,
            max_cost=max_cost,
            max_calls=max_calls,
            progress=progress,
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    if report.incomplete is None:
        finish(report, form, fail_on)
    show(api.render(report, form))
    raise QwsyncError(report.incomplete)
