import contextlib
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qwsync.wordpress.phpserial import Opaque, Unreadable, plain_list, serialize, unserialize
from tests.support.bench_files import mutations
from tests.support.needs import program

SAMPLE = 'a:4:{i:0;s:6:"é😀";i:1;a:1:{s:1:"k";d:1.5;}i:2;b:1;i:3;i:-7;}'
PHP_READS = """foreach (json_decode(stream_get_contents(STDIN)) as $text)
    echo json_encode(@unserialize($text)), "\\n";"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (SAMPLE, ["é😀", {"k": 1.5}, True, -7]),
        (' a:1:{s:1:"0";N;}\n', [None]),
        ("a:2:{i:1;i:5;i:0;i:6;}", {1: 5, 0: 6}),
        ('a:2:{i:0;s:1:"x";i:1;R:2;}', ["x", "x"]),
        ("a:2:{i:0;a:0:{}i:1;R:2;}", [[], Opaque("reference")]),
        ('O:8:"stdClass":1:{s:1:"a";i:1;}', Opaque("stdClass")),
        (f"i:{10**30};", 2**63 - 1),
    ],
)
def test_values(text, value):
    assert unserialize(text) == value


@given(st.lists(st.text(st.sampled_from('";:{}si0') | st.characters(codec="utf-8"))))
def test_a_list_round_trips(items):
    assert unserialize(serialize(items)) == items


def test_the_short_cut_agrees_with_the_parser():
    sample = serialize(["é😀", "", "a;b:c}"])
    assert plain_list(sample) == ["é😀", "", "a;b:c}"]
    for data in mutations(sample.encode(), 5000):
        text = data.decode(errors="replace")
        if (items := plain_list(text)) is not None:
            assert items == unserialize(text)


def test_every_cut_is_unreadable():
    for length in range(len(SAMPLE)):
        with pytest.raises(Unreadable):
            unserialize(SAMPLE[:length])


def test_mutated_values_read_as_php_reads_them():
    mutated = mutations(SAMPLE.encode(), 5000)
    texts = [data.decode(errors="replace").strip("\0\r\n ") for data in mutated]
    command = [program("php"), "-r", PHP_READS]
    php = subprocess.run(command, input=json.dumps(texts).encode(), capture_output=True, check=True)
    for text, line in zip(texts, php.stdout.splitlines(), strict=True):
        ours = False
        with contextlib.suppress(Unreadable):
            ours = unserialize(text)
        assert json.loads(json.dumps(ours)) == json.loads(line), text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a:1:{i:0;" * 100_000, "nesting"),
        ("a:999999999999999999:{}", "no value"),
        ('s:999999999999999999:"";', "wrong length"),
        (f'a:999:{{i:0;s:9999:"{"x" * 9999}";{"i:1;R:2;" * 998}}}', "references"),
    ],
    ids=["deep", "many", "long", "repeated"],
)
def test_limits(text, words):
    with pytest.raises(Unreadable, match=words):
        unserialize(text)
