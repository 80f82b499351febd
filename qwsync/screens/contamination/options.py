"""How the test is to run."""

from dataclasses import dataclass

from qwsync.core.errors import QwsyncError
from qwsync.screens.flags import require_within

MIN_SHARDS = 10
MIN_SHARD_SIZE = 5
MAX_PERMUTATIONS = 10_000
USUAL_PERMUTATIONS = {"sharded": 25, "permutation": 99}


@dataclass(frozen=True)
class Options:
    test: str = "sharded"
    shards: int = 50
    permutations: int | None = None
    alpha: float = 0.05
    max_examples: int = 5000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.test not in USUAL_PERMUTATIONS:
            raise QwsyncError(f'--test is "{self.test}". Give sharded or permutation.')
        if not 0 < self.alpha < 1:
            raise QwsyncError(f"--alpha is {self.alpha:g}. Give a level between 0 and 1, as 0.05.")
        require_within("--shards", self.shards, 1)
        require_within("--max-examples", self.max_examples, 1)
        require_within("--permutations", self.shuffles, 1, MAX_PERMUTATIONS)

    @property
    def is_sharded(self) -> bool:
        return self.test == "sharded"

    @property
    def shuffles(self) -> int:
        return USUAL_PERMUTATIONS[self.test] if self.permutations is None else self.permutations
