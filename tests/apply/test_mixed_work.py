"""Plans, kills, rollbacks and editors' edits in any order. benchmarks/apply_mixed.py does the same
on a real site."""

from collections import Counter

import pytest

from tests.support.site.mixed_work import MixedWork
from tests.support.site.model import ModelSite


@pytest.mark.parametrize("has_transactions", [True, False])
def test_no_edit_is_lost_and_no_question_doubled(has_transactions, tmp_path, monkeypatch):
    tally = Counter()
    for seed in (*range(6), 28, 33):  # The last two kill a run as a question comes or goes.
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        site = ModelSite(has_transactions)
        site.install(monkeypatch)
        tally += MixedWork(site, seed).play(60)
    kinds = ("apply killed", "apply refused", "rollback killed", "editors' edits", "fields written")
    assert all(tally[kind] for kind in kinds), tally
