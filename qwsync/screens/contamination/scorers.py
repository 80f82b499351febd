"""The model and its control, as the flags name them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from qwsync.config import JudgeChoice, JudgeSettings
from qwsync.core.errors import QwsyncError
from qwsync.screens.flags import require_within
from qwsync.screens.models.causal import CausalModel
from qwsync.screens.models.causal_scoring import Scorer
from qwsync.screens.models.completions import CompletionsModel


@dataclass(frozen=True)
class Scorers:
    model: str
    control: str | None
    base_url: str | None = field(repr=False)
    bos: str | None
    context: int | None
    stride: int | None
    judges: Mapping[str, JudgeSettings]

    def __post_init__(self) -> None:
        if not self.model.strip() or self.control == "":
            raise QwsyncError("--model and --control each need a model's name or folder.")
        if self.control == self.model:
            raise QwsyncError("--control must be another model, which cannot have seen the files.")
        require_within("--context", self.context, 4)
        require_within("--stride", self.stride, 1)
        if self.bos is not None and self.base_url is None:
            raise QwsyncError("--bos is for a server: give --base-url too, or leave it out.")
        has_local_model = self.base_url is None or self._control_is_a_folder
        if (self.context or self.stride) and not has_local_model:
            raise QwsyncError(
                "--context and --stride are for a local model. A server gets each shard whole: "
                "to shorten them, raise --shards."
            )

    @property
    def _control_is_a_folder(self) -> bool:
        return os.path.isdir(self.control or "")  # noqa: PTH112 - Path.is_dir raises on odd names

    def open(self, probe: bool) -> tuple[Scorer, Scorer | None]:
        """Both at the start, so that a bad control costs no run."""
        is_served = self.base_url is not None
        model = self._open(self.model, is_served, probe)
        if self.control is None:
            return model, None
        return model, self._open(self.control, is_served and not self._control_is_a_folder, probe)

    def _open(self, name: str, is_served: bool, probe: bool) -> Scorer:
        if not is_served:
            return CausalModel(name, self.context, self.stride)
        served = CompletionsModel(self._server(name), self.bos or "")
        if probe:
            served.probe()
        return served

    def _server(self, name: str) -> JudgeSettings:
        """A judge of qwsync.toml at this very URL lends its key and its timeout."""
        plain = JudgeChoice({}).main(None, "openai", name, self.base_url)
        assert plain is not None
        at_url = [
            judge
            for judge in self.judges.values()
            if (judge.provider, judge.base_url) == ("openai", plain.base_url)
        ]
        best = min(at_url, key=lambda judge: judge.model != name, default=plain)
        return best.model_copy(update={"model": name})
