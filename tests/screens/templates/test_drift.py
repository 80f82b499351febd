import json
from math import comb
from pathlib import Path

import pytest

from qwsync import api
from qwsync.api import QwsyncError
from tests.support.needs import module
from tests.support.templated import OTHER, listing, rows, table

HISTORY = Path("history.json")


def screen(records):
    module("scipy")
    return api.screen_templates(responses=table(records), templates=listing(), history=HISTORY)


def alarms(report):
    return [finding.message for finding in report.findings if finding.rule == "template_drift"]


def test_the_alarm_stays_quiet_at_a_steady_rate():
    assert "0 earlier and 60 new" in screen(rows(20, 40)).not_evaluated["templates.drift_p"]
    report = screen(rows(20, 40) + rows(18, 42, start=100))
    assert report.metrics["templates.drift_p"] > 0.5 and not alarms(report)


def test_the_alarm_fires_when_writers_change_their_template():
    screen(rows(20, 30))
    report = screen(rows(20, 30) + rows(20, 30, start=100, template=OTHER))
    both_tails = 2 * comb(50, 20) / comb(100, 20)
    assert report.metrics["templates.drift_p"] == pytest.approx(both_tails)
    (alarm,) = alarms(report)
    assert "0.0% of 50 new response texts, against 40.0% of 50" in alarm and "--suggest" in alarm


def test_the_alarm_fires_on_a_rise_and_says_which_kind_was_not_tested():
    screen(rows(2, 58))
    report = screen([*rows(30, 30, start=100), {"prompt": "", "text": "Why?", "kind": "stem"}])
    assert "rise" in alarms(report)[0]
    assert "templates.drift_p.stem" in report.not_evaluated


def test_texts_seen_before_or_too_few_are_not_evaluated():
    screen(rows(20, 40))
    before = HISTORY.read_bytes()
    assert "60 earlier and 0 new" in screen(rows(20, 40)).not_evaluated["templates.drift_p"]
    assert HISTORY.read_bytes() == before
    assert "49 new" in screen(rows(49, 0, start=100) * 2).not_evaluated["templates.drift_p"]


def test_small_batches_wait_until_there_are_enough_to_test():
    screen(rows(30, 30))
    assert not alarms(screen(rows(0, 30, start=100)))
    assert "0.0% of 60 new" in alarms(screen(rows(0, 30, start=200)))[0]
    assert (
        "120 earlier and 5 new" in screen(rows(0, 5, start=300)).not_evaluated["templates.drift_p"]
    )


def test_a_damaged_history_is_refused_and_kept():
    screen(rows(1, 1))
    stored = json.loads(HISTORY.read_text())
    stored["runs"][0]["kinds"]["response"]["flagged"] = 3
    for changes, words in [({}, "damaged"), ({"format_version": 2}, "newer")]:
        HISTORY.write_text(json.dumps(stored | changes))
        with pytest.raises(QwsyncError, match=words):
            screen(rows(1, 1, start=10))
        assert json.loads(HISTORY.read_text()) == stored | changes
