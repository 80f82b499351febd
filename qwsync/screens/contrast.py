"""A row of the chart of the key against its wrong choices."""

from qwsync.core.report import Value

_BAR_WIDTH = 24


class Contrast(Value):
    """One feature of the key beside that of its wrong choices: a row of the chart."""

    lang: str | None
    feature: str
    label: str  # for people, such as "Characters"
    key: float  # the mean over keys
    wrong: float  # the mean over wrong choices
    verdict: str | None  # ok, slight or leak; None where it is not evaluated

    @property
    def chart_lines(self) -> tuple[str, str]:
        """Two bars of text, scaled to the longer one."""
        key = f"{self.label:<19}key   {self._bar(self.key, '█')}  {self.verdict or ''}"
        return key.rstrip(), f"{'':<19}wrong {self._bar(self.wrong, '░')}"

    def _bar(self, mean: float, block: str) -> str:
        longer = max(self.key, self.wrong)
        blocks = round(_BAR_WIDTH * mean / longer) if longer else 0
        return f"{block * blocks:<{_BAR_WIDTH}} {mean:7.2f}"
