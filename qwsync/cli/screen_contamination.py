"""`screen contamination`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish


def contamination(
    model: Annotated[
        str, Option(metavar="NAME|DIR", help="A Hugging Face causal model, or one of --base-url.")
    ],
    paths: o.OptionalPaths = None,
    bench: o.Bench = None,
    wp: o.Wp = None,
    ssh: o.Ssh = None,
    prefix: o.Prefix = None,
    control: Annotated[
        str | None, Option(metavar="MODEL", help="A model that cannot have seen the files.")
    ] = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="A completions server that scores prompts.")
    ] = None,
    bos: Annotated[
        str | None, Option(metavar="TEXT", help="Start each prompt to the server with this.")
    ] = None,
    test: Annotated[str, Option(metavar="sharded|permutation", help="The test.")] = "sharded",
    shards: Annotated[int, Option(metavar="N", help="The most shards to cut a file into.")] = 50,
    permutations: Annotated[
        int | None,
        Option(metavar="N", help="Shuffles of a shard (default: 25) or of a whole file (99)."),
    ] = None,
    alpha: Annotated[float, Option(metavar="LEVEL", help="Flag an adjusted p under this.")] = 0.05,
    max_examples: Annotated[int, Option(metavar="N", help="Test a file's first N.")] = 5000,
    render: Annotated[
        str | None, Option(metavar="FORMAT", help="An example's text, as in '{stem} {answer}'.")
    ] = None,
    context: Annotated[
        int | None, Option(metavar="N", help="Tokens in a window (default: the model's most).")
    ] = None,
    stride: Annotated[
        int | None, Option(metavar="N", help="Tokens to slide by (default: half a window).")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of the shuffles.")] = 0,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Test nothing; estimate tokens and time.")
    ] = False,
    assume_lang: o.AssumeLang = None,
    assume_difficulty: o.AssumeDifficulty = None,
    form: o.Form = o.Format.TEXT,
    fail_on: o.FailOn = o.Threshold.ERROR,
) -> None:
    """Test whether a file was in a language model's training data."""
    with _progress_bar() as progress:
        report = api.screen_contamination(
            paths or (),
            bench=api.Target(bench, wp, ssh, prefix),
            model=model,
            control=control,
            base_url=base_url,
            bos=bos,
            test=test,
            shards=shards,
            permutations=permutations,
            alpha=alpha,
            max_examples=max_examples,
            render=render,
            context=context,
            stride=stride,
            seed=seed,
            dry_run=dry_run,
            progress=progress,
            assume_lang=assume_lang,
            assume_difficulty=assume_difficulty,
        )
    finish(report, form, fail_on)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Scoring", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
