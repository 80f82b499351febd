import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.site.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _away_from_the_users_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("QWSYNC_CONFIG", "QWSYNC_DB_PASSWORD", "QWSYNC_NOTIFY_URL"):
        monkeypatch.delenv(name, raising=False)
