"""`doctor`."""

from qwsync.api._inputs import BenchArg, PathArg, as_target
from qwsync.audit.doctor import DoctorReport, run_doctor
from qwsync.bench.checkup import check_up
from qwsync.config import load_config


def doctor(bench: BenchArg = None, *, config: PathArg | None = None) -> DoctorReport:
    """Check that a bench can be audited, and list what qwsync assumes. Nothing is written."""
    settings = load_config(config)
    request = settings.request(None, None, "prog", "mixed")
    checkup = check_up(settings.bench(as_target(bench)), settings, request)
    return run_doctor(checkup, request, settings)
