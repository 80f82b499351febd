"""`screen leaks` and `screen flaws`."""

from qwsync.api._inputs import BenchArg, PathArg, PathsArg, questions_to_screen
from qwsync.config import load_config
from qwsync.core.errors import QwsyncError
from qwsync.core.report import Results
from qwsync.corpus.model import Assume
from qwsync.screens.reports import FlawsReport, LeaksReport


def screen_leaks(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    min_edge: float = 0.10,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> LeaksReport:
    """Test whether the keys of files, a bench or both can be found without knowing the subject."""
    from qwsync.screens.leaks import screen

    if not 0 <= min_edge <= 1:
        raise QwsyncError(f"--min-edge is {min_edge:g}. Give a share from 0 to 1, such as 0.1.")
    results, assume = Results(), Assume(assume_lang, assume_difficulty)
    questions = questions_to_screen(paths, bench, load_config(config), assume, results)
    contrasts = screen.screen_leaks(questions, results, min_edge)
    return LeaksReport.of(results, contrasts=contrasts, min_edge=min_edge)


def screen_flaws(
    paths: PathsArg = (),
    *,
    bench: BenchArg = None,
    assume_lang: str | None = None,
    assume_difficulty: str | None = None,
    config: PathArg | None = None,
) -> FlawsReport:
    """Find faults in the writing of single questions, in files, on a bench or both."""
    from qwsync.screens.flaws import screen

    settings, results = load_config(config), Results()
    assume = Assume(assume_lang, assume_difficulty)
    questions = questions_to_screen(paths, bench, settings, assume, results)
    screen.screen_flaws(questions, settings.flaws, results)
    return FlawsReport.of(results)
