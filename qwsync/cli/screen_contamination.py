"""`screen contamination`."""

from typing import Annotated

from typer import Option

from qwsync import api
from qwsync.cli import options as o
from qwsync.cli.output import finish
from qwsync.cli.progress import progress_bar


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
    with progress_bar("Scoring") as progress:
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
