"""Someone who plans and applies on the real test site, and checks each forecast."""

from qwsync import api


class Operator:
    def __init__(self, site, folder):
        self.folder = folder
        self.bench = api.Target(wp=site.wp_command)

    def plan(self, paths, name="plan.json", **options):
        return api.plan(paths, output=self.folder / name, bench=self.bench, **options)

    def audit(self, **request):
        return api.audit(bench=self.bench, near=False, plugin_checks=False, **request).metrics

    def apply(self, report, **options):
        """Apply, and check that an audit shows every figure of the forecast."""
        result = api.apply(report.output, bench=self.bench, confirm=True, **options)
        assert not result.findings
        metrics = self.audit(lang=report.plan.request.lang, count=report.plan.request.count)
        assert {key: metrics.get(key) for key in report.plan.forecast} == report.plan.forecast
        assert counts(metrics) == counts(report.plan.forecast)
        return metrics

    def roll_back(self, report):
        assert not api.rollback(report.output, bench=self.bench, confirm=True).findings
        return self.audit()


def counts(metrics):
    return {key: value for key, value in metrics.items() if key.startswith(("count.", "index."))}
