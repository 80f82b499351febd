import gzip

import pytest

from qwsync.core.errors import QwsyncError
from tests.support.bench_files import (
    WXR,
    audit_within_limits,
    audited,
    content,
    doubts,
    mutations,
    read,
    saved,
)
from tests.support.cli import assert_refused


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\nNotice: a plugin speaks\n" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"export/1.2", b"export/1.1"),
        gzip.compress,
    ],
)
def test_other_forms_of_the_same_export(tmp_path, resave):
    want = content(read(saved(tmp_path, WXR)))
    assert want[0][0].choices == ("2", "3")
    assert content(read(saved(tmp_path, resave(WXR)))) == want


def test_two_exports_in_a_folder_are_refused(tmp_path):
    saved(tmp_path, WXR, "a.xml")
    saved(tmp_path, WXR, "b.xml")
    with pytest.raises(QwsyncError, match=r"Post 7 is in both .*a\.xml and .*b\.xml"):
        read(tmp_path)


def test_a_post_twice_in_a_file_counts_once_and_is_reported(tmp_path):
    item = WXR[WXR.index(b"<item>") : WXR.index(b"</channel>")]
    bench = read(saved(tmp_path, WXR.replace(item, item * 2)))
    assert (len(bench.posts), doubts(bench)) == (1, ["wxr_dropped"])


def test_exports_of_two_sites_are_refused(tmp_path):
    saved(tmp_path, WXR, "a.xml")
    saved(tmp_path, WXR.replace(b"quiz.example", b"other.example").replace(b">7<", b">8<"), "b.xml")
    with pytest.raises(QwsyncError, match="two sites"):
        read(tmp_path)


def test_every_cut_is_refused(tmp_path):
    for length in range(1, len(WXR.rstrip())):
        with pytest.raises(QwsyncError, match="cut short"):
            read(saved(tmp_path, WXR[:length]))


def test_mutated_exports_give_a_report_or_an_error(tmp_path):
    assert 0 < audited(tmp_path, mutations(WXR, 600)) < 600


@pytest.mark.parametrize("definition", ['"expanded"', 'SYSTEM "{file}"'])
@pytest.mark.parametrize("declaration", [b'<?xml version="1.0"?>', b""])
def test_entities_are_never_expanded(tmp_path, definition, declaration):
    entity = definition.format(file=saved(tmp_path, b"expanded", "private.txt").as_uri())
    body = WXR.partition(b"\n")[2].replace(b"<title>Sum", b"<title>&e;")
    export = declaration + f"<!DOCTYPE rss [<!ENTITY e {entity}>]>".encode() + body
    with pytest.raises(QwsyncError, match="DOCTYPE or entities"):
        read(saved(tmp_path, export))


def in_item(data):
    return WXR.replace(b"<item>", b"<item>" + data)


HOSTILE = {
    "gzip": lambda: gzip.compress(WXR[:-20]) + gzip.compress(b"<a/>" * 10**6) * 500,
    "nesting": lambda: in_item(b"<a>" * 2_000_000),
    "attributes": lambda: in_item(b"<a" + b' b=""' * 2_000_000),
    "text": lambda: in_item(b"x" * (33 << 20)),
    "namespace": lambda: in_item(b'<a xmlns="%s">' % (b"x" * 10**5) + b"<b/>" * 10**5),
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_an_export_past_a_limit_is_refused(tmp_path, kind):
    result, _ = audit_within_limits(saved(tmp_path, HOSTILE[kind]()))
    assert_refused(result, "limit")
