import os

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.site.fixtures"]

# Pages fit this width, and `readline` sets it behind the back of `os.environ`.
os.environ.pop("COLUMNS", None)
os.unsetenv("COLUMNS")

pytest.register_assert_rewrite("tests.support.syncing", "tests.support.sync_rounds")

# A busy machine must not fail a test, so Hypothesis times nothing.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _away_from_the_users_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (
        "QWSYNC_CONFIG",
        "QWSYNC_DB_PASSWORD",
        "QWSYNC_NOTIFY_URL",
        "QWSYNC_NOTIFY_SERVICE",
    ):
        monkeypatch.delenv(name, raising=False)
