"""Turn a function and some groups of flags into a command."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from typer import Context

from qwsync.cli.flags import PLAN_FLAGS, REPORT_FLAGS, Flags, ReportFileFlags
from qwsync.cli.output import check_report_file, finish
from qwsync.cli.progress import progress_shown
from qwsync.core.invocation import INVOCATION
from qwsync.core.progress import working

if TYPE_CHECKING:
    from qwsync.core.report import Report

Function = Callable[..., "Report | None"]
Groups = tuple[type[Flags], ...]


@dataclass
class Section:
    """The commands under one heading of --help. With a `prefix`, that word is typed first."""

    heading: str
    prefix: str | None = None
    commands: list[Callable[..., None]] = field(default_factory=list)

    def command(
        self, *groups: type[Flags], report: Groups | None = None
    ) -> Callable[[Function], None]:
        """Add a function as a command. Its docstring is its summary.

        Its named parameters are its own flags, and its `**` parameter receives the API arguments
        of `groups`. A report that it returns is printed as the flags of `report` say. By
        default, a function with an `output` writes a plan there, and its report has a plan's forms.
        """
        return lambda function: self.commands.append(_with_groups(function, groups, report))


def _with_groups(
    function: Function, groups: Groups, report_groups: Groups | None
) -> Callable[..., None]:
    has_own_output = "output" in inspect.signature(function).parameters
    if report_groups is None:
        report_groups = PLAN_FLAGS if has_own_output else REPORT_FLAGS
    if report_groups and not has_own_output:
        report_groups = (*report_groups, ReportFileFlags)

    def command(call: Context, **values: Any) -> None:
        from qwsync.cli.invocation import invocation_of
        from qwsync.cli.secrets import refuse_stray_logins

        refuse_stray_logins(values)
        call.call_on_close(partial(INVOCATION.reset, INVOCATION.set(invocation_of(call))))
        shared, output = _take(groups, values), _take(report_groups, values)
        if report_file := output.get("report_file"):
            check_report_file(report_file, function.__name__, output["form"])
        with progress_shown():
            report = function(**values, **shared)
            if report is not None:
                with working("Writing the report"):
                    finish(report, **output)

    # Typer reads a command's flags from its signature and annotations.
    sources: list[Callable[..., object]] = [function, *groups, *report_groups]
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for source in sources
        for parameter in inspect.signature(source).parameters.values()
        if parameter.kind != parameter.VAR_KEYWORD
    ]
    parameters.append(inspect.Parameter("call", inspect.Parameter.KEYWORD_ONLY, annotation=Context))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__name__ = function.__name__.strip("_").replace("_", "-")  # list_, roll_up
    command.__doc__ = function.__doc__
    return command


def _take(groups: Iterable[type[Flags]], values: dict[str, Any]) -> dict[str, Any]:
    """Remove the groups' flags from `values`, and return the arguments that they stand for."""
    arguments: dict[str, Any] = {}
    for group in groups:
        given = {name: values.pop(name) for name in inspect.signature(group).parameters}
        arguments |= group(**given).arguments()
    return arguments
