import pytest

pytest.register_assert_rewrite("tests.support.syncing", "tests.support.sync_rounds")


@pytest.fixture(autouse=True)
def _away_from_any_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
