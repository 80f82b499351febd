"""A review from start to end."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from qwsync.core.report import NotEvaluated, Results, utc_now
from qwsync.core.words import counted
from qwsync.screens.models.cache import Cache
from qwsync.screens.models.http import StopError
from qwsync.screens.models.judge import Budget, Calls, CapError, DryCalls
from qwsync.screens.review import output
from qwsync.screens.review.calibration import (
    SAMPLE,
    Calibration,
    add_figures,
    measure,
    with_labels,
    with_planted_faults,
)
from qwsync.screens.review.checks import Benchmark
from qwsync.screens.review.faults import label_names
from qwsync.screens.review.outcomes import Review, ReviewItem
from qwsync.screens.review.panel import Panel, ReviewOptions
from qwsync.screens.review.report import MOST_ERRORS, ReviewReport
from qwsync.screens.review.reviewer import Reviewer

Progress = Callable[[int, int], None]  # questions done, and in all


def review_all(
    items: Sequence[ReviewItem],
    reviewer: Reviewer,
    concurrency: int,
    progress: Progress | None = None,
) -> list[Review | None]:
    """A review for each item, or None where the run stopped before all its stages were done."""
    budget, steps = reviewer.calls.budget, reviewer.steps
    reviews = [Review(item) for item in items]
    done: list[list[object]] = [[] for _ in items]  # the steps that each review has been through

    def run(at: int, step: Callable[[Review], None]) -> None:
        try:
            step(reviews[at])
        except StopError as error:
            budget.stop(error)  # nothing more is sent, but later questions may be in the cache
        else:
            done[at].append(step)

    pool = ThreadPoolExecutor(concurrency)
    try:
        # In the questions' order, so that a run that stops leaves few of them half done.
        jobs = [[pool.submit(run, at, step) for step in steps] for at in range(len(items))]
        for count, own_jobs in enumerate(jobs, start=1):
            for job in own_jobs:
                job.result()
            if progress and not budget.stopped_by:
                progress(count, len(items))
    except KeyboardInterrupt:
        budget.stop(StopError("The run was interrupted."))
        # Replies on their way are paid for, so wait for them. A second interrupt ends the wait.
        pool.shutdown(cancel_futures=True)
    except BaseException:
        budget.stop(StopError("The run failed."))
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [review if len(done[at]) == len(steps) else None for at, review in enumerate(reviews)]


@dataclass(frozen=True)
class ReviewRun:
    panel: Panel
    options: ReviewOptions
    cache: Cache
    benchmark: Benchmark
    results: Results

    def review(self, pool: Sequence[ReviewItem], progress: Progress | None) -> ReviewReport:
        options, results = self.options, self.results
        sample, calibration = _choose(pool, options)
        items = [*sample, *(calibration.planted if calibration else ())]
        budget = Budget(options.max_calls, options.max_cost)
        calls = DryCalls(self.cache) if options.dry_run else Calls(self.cache, budget)
        reviewer = Reviewer(self.panel.judges, calls, self.benchmark)
        concurrency = 1 if options.dry_run else options.concurrency
        outcomes = review_all(items, reviewer, concurrency, progress)
        reviews = [review for review in outcomes[: len(sample)] if review]
        output.add_sizes(reviews, results)
        output.add_spending(calls, self.panel.is_priced, results)
        if isinstance(calls, DryCalls):
            return self._estimate(calls, reviews)
        incomplete = _why_incomplete(calls, outcomes)
        if reviews:
            output.add_verdicts(reviews, options.checks, options.pass_score, results)
        else:
            output.skip_verdicts(NotEvaluated("The run stopped too early."), results)
        if calibration:
            self._calibrate(calibration, outcomes)
        results.findings += [*output.errors(reviews), *output.failures(reviews)]
        report = self._report(reviews, incomplete)
        # Ahead even of unreadable records: these are what a review is run for.
        report.findings[:0] = output.disputes(reviews)
        if options.out:
            report.written.extend(
                output.write_files(options.out, reviews, report, options.pass_score)
            )
        return report

    def _estimate(self, calls: DryCalls, reviews: Sequence[Review]) -> ReviewReport:
        if calls.budget.stopped_by:
            raise calls.budget.stopped_by
        output.skip_verdicts(NotEvaluated("This is a dry run."), self.results)
        output.add_estimate(calls.estimate, self.panel.is_priced, self.results)
        return self._report(reviews, None)

    def _calibrate(self, calibration: Calibration, outcomes: Sequence[Review | None]) -> None:
        reviews = [review for review in outcomes if review]
        if len(reviews) < len(outcomes):
            add_figures(calibration, NotEvaluated("The run stopped too early."), self.results)
            return
        now = utc_now()
        measures = [measure(trial, reviews, now) for trial in calibration.trials]
        add_figures(calibration, measures, self.results)
        self.results.findings += self.panel.warnings(measures)
        self.panel.remember(measures, self.cache)

    def _report(self, reviews: Sequence[Review], incomplete: str | None) -> ReviewReport:
        return ReviewReport.of(
            self.results,
            judges=self.panel.shown(self.cache),
            incomplete=incomplete,
            without_key=[one.item.question.ref for one in reviews if not one.item.is_answerable],
        )


def _choose(
    pool: Sequence[ReviewItem], options: ReviewOptions
) -> tuple[list[ReviewItem], Calibration | None]:
    if not options.calibrate:
        return _sample(pool, options.sample, options.seed), None
    if labels := label_names(pool):
        # Labelled faults are rare, so a small sample would hold next to none.
        sample = _sample(pool, options.sample, options.seed)
        return sample, with_labels(sample, labels, options.checks)
    answerable = [item for item in pool if item.is_answerable]
    sample = _sample(answerable, options.sample or SAMPLE, options.seed)
    return sample, with_planted_faults(sample, answerable, options.checks, options.seed)


def _sample(pool: Sequence[ReviewItem], size: int | None, seed: int) -> list[ReviewItem]:
    """In the pool's order. A larger sample holds a smaller one, whose replies are cached."""
    if size is None:
        return list(pool)
    places = list(range(len(pool)))
    random.Random(seed).shuffle(places)
    return [pool[at] for at in sorted(places[:size])]


def _why_incomplete(calls: Calls, outcomes: Sequence[Review | None]) -> str | None:
    stop = calls.budget.stopped_by
    done = sum(review is not None for review in outcomes)
    if stop and done < len(outcomes):
        if not (isinstance(stop, CapError) or calls.answered or calls.cached):
            raise stop  # there is nothing to report
        return (
            f"{stop} It finished {done:,} of {counted(len(outcomes), 'question')}. "
            "Run it again to go on: the replies so far are in the cache."
        )
    asked = calls.answered + calls.cached + calls.errors
    if calls.errors > MOST_ERRORS * asked:
        return (
            f"{calls.errors:,} of {counted(asked, 'prompt')} got no usable reply, which is over "
            f"{MOST_ERRORS:.0%}. See the review_error findings."
        )
    return None
