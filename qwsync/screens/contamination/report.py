"""What `screen contamination` returns."""

from pydantic import Field

from qwsync.core.report import Report, Value
from qwsync.core.rules import all_rules
from qwsync.core.words import counted
from qwsync.screens.contamination.options import Options

NO_EVIDENCE = "no_evidence"
NOT_EVALUATED = "not_evaluated"


class FileResult(Value):
    path: str
    examples: int
    shards: int | None
    p: float | None = None
    p_adjusted: float | None = None
    control_p: float | None = None
    verdict: str = NOT_EVALUATED
    questions: int = Field(exclude=True)

    @property
    def size(self) -> str:
        if 0 < self.examples < self.questions:
            return f"the first {self.examples:,} of {self.questions:,} examples"
        return counted(self.questions, "example")


class ContaminationReport(Report):
    command: str = "screen contamination"
    files: list[FileResult]
    model: str = Field(exclude=True)
    control: str | None = Field(exclude=True)
    options: Options = Field(exclude=True)

    def why_not(self, file: FileResult, figure: str) -> str | None:
        return self.not_evaluated.get(file_key(file.path, figure))

    @property
    def method(self) -> str:
        options = self.options
        shuffled = "a shard" if options.is_sharded else "a file"
        return (
            f"The {options.test} test with {counted(options.shuffles, 'shuffle')} {shuffled}, "
            f"seed {options.seed} and alpha {options.alpha:g}"
        )

    @property
    def duration(self) -> str | None:
        """What a dry run expects."""
        seconds = self.metrics.get("contamination.estimate.seconds")
        if not isinstance(seconds, float):
            return None
        if seconds < 120:
            return counted(round(seconds), "second")
        return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"

    @property
    def advice(self) -> list[str]:
        ids = [one.rule for one in self.findings if one.rule.startswith("contamination_")]
        advice = [all_rules()[rule_id].fix for rule_id in dict.fromkeys(ids)]
        if any(file.verdict == NO_EVIDENCE for file in self.files):
            advice.append(
                "No evidence is no proof that a file was unseen: the test misses single "
                "exposures, reordered copies and rewordings. It needs the order that was "
                "published, so shuffle a pack once before you publish it, and keep that copy."
            )
        return advice


def file_key(path: str, figure: str) -> str:
    return f"contamination.by_file.{path}.{figure}"
