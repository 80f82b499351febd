"""A run's inputs as flags, for the commands that its report offers. They hold no secret."""

from qwsync.api._inputs import without_password
from qwsync.config import Config, Target
from qwsync.core.capacity import Request
from qwsync.wordpress.process import redact


def flags(**values: object) -> list[str]:
    pairs = ((f"--{name.replace('_', '-')}", str(value)) for name, value in values.items() if value)
    return [word for pair in pairs for word in pair]


def bench_flags(target: Target, settings: Config) -> list[str]:
    bench = target.bench or (None if target.wp else settings.default_bench)
    return flags(
        bench=bench and without_password(str(bench)),
        wp=target.wp and redact(target.wp),
        ssh=target.ssh and redact(target.ssh),
        prefix=target.prefix,
    )


def request_flags(request: Request, settings: Config) -> list[str]:
    usual = vars(Request(settings.plugin.default_lang, settings.plugin.default_count))
    return flags(**{name: asked for name, asked in vars(request).items() if asked != usual[name]})
