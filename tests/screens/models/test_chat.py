import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.screens.models.chat import TEXT, MalformedError, one_of, parse, record, sketch

SCHEMA = record({"reason": TEXT, "verdict": one_of(["pass", "fail"])})
WRAPPINGS = ["{}", " {}\n", "```\n{}\n```", "```json{}```", "Here:\n```json\n{}\n```\nDone."]


@given(st.text() | st.just("a ``` b"), st.sampled_from(WRAPPINGS))
def test_a_valid_reply_survives_its_wrapping(reason, wrapping):
    reply = {"reason": reason, "verdict": "fail"}
    assert parse(wrapping.format(json.dumps(reply)), SCHEMA) == reply


def test_a_reply_is_tidied():
    reply = '{"verdict": " Pass", "reason": "\\ud800", "more": 1}'
    assert parse(reply, SCHEMA) == {"reason": "?", "verdict": "pass"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[" * 100_000,
        '{"reason": "", "verdict": true}',
        '{"reason": "", "verdict": "pass or fail"}',
        '{"reason": "", "verdict": "pass"',
        '{"reason": "", "verdict": "pass"} {"reason": "", "verdict": "fail"}',
        sketch(SCHEMA),
    ],
    ids=lambda text: text[:40],
)
def test_anything_else_is_malformed(text):
    with pytest.raises(MalformedError):
        parse(text, SCHEMA)
