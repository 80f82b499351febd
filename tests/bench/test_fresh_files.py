"""The shared benches, loaded into a real site, give the same figures by each kind of file."""

import pytest

from qwsync import api
from tests.support.bench_files import content, doubts, read
from tests.support.cli import qwsync
from tests.support.needs import shared_data

FROM_POOLS = ("subject.hist", "subject.top20", "subject.zero_pool", "suff.")


@pytest.fixture(scope="module", params=["reference", "damaged"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def shared(name):
    return shared_data(f"{name}/bench.sql.gz")


@pytest.fixture(scope="module")
def loaded(site_host, shared):
    site = site_host.site()
    site.load_bench(shared)
    yield site
    site.remove()


@pytest.fixture(scope="module")
def export(loaded, tmp_path_factory):
    return loaded.export_wxr(tmp_path_factory.mktemp("export") / "site.xml")


def figures(path):
    report = api.audit(bench=path).model_dump(mode="json")
    return report["metrics"], report["not_evaluated"]


def test_a_fresh_dump(loaded, shared, tmp_path):
    fresh = loaded.dump(tmp_path / "site.sql.gz")
    assert figures(fresh) == figures(shared)
    assert content(read(fresh)) == content(read(shared))


def test_a_snapshot_of_the_live_site(loaded, shared, tmp_path):
    snapshot = tmp_path / "site.sqlite"
    password = {"QWSYNC_DB_PASSWORD": loaded.reader_password}
    result = qwsync("snapshot", "--bench", loaded.mysql_url(), "-o", snapshot, env=password)
    assert (result.code, result.out) == (0, ""), result.err
    assert figures(snapshot) == figures(shared)
    assert content(read(snapshot)) == content(read(shared))
    for secret in (loaded.reader_password, "127.0.0.1", "admin@template.example"):
        assert secret.encode() not in snapshot.read_bytes()


def test_a_full_export(export, shared, name):
    (metrics, unknown), (want, _) = figures(export), figures(shared)
    missing = want.keys() - metrics.keys()
    assert {"index.rows", "subjects.rows", "drift.field_mismatch"} <= unknown.keys()
    assert "count.qw_question.auto-draft" in unknown
    for key in missing:
        # The languages and difficulties in the index are themselves unknown.
        assert key in unknown or key.startswith(("index.lang.", "index.difficulty."))
        assert key.startswith(("index.", "drift.", "subjects.rows")) or "auto" in key
    differing = {key for key in metrics if metrics[key] != want.get(key)}
    # The damaged bench's index has drifted from its terms, and an export has only the terms.
    assert bool(differing) == (name == "damaged"), differing
    assert all(key.startswith(FROM_POOLS) for key in differing), differing


def test_a_split_export(loaded, export, tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    loaded.wp("export", f"--dir={folder}", "--max_file_size=0.3")
    parts = sorted(folder.iterdir())
    assert len(parts) > 1
    assert figures(folder) == figures(export)
    assert doubts(read(folder)) == []
    assert content(read(parts[1])) == content(read(folder))
    parts[0].unlink()
    with pytest.raises(api.QwsyncError, match=f"lacks {parts[0].name}"):
        read(folder)


def test_an_export_of_one_post_type(loaded, export, tmp_path):
    limited = loaded.export_wxr(tmp_path / "questions.xml", "--post_type=qw_question")
    (metrics, unknown), (want, _) = figures(limited), figures(export)
    assert {"subject.terms", "subject.zero_pool_count", "count.qw_quiz.publish"} <= unknown.keys()
    assert not any(key.startswith("count.qw_quiz") for key in metrics)
    assert metrics == {key: want.get(key) for key in metrics}
    for key in want.keys() - metrics.keys():
        # Which other statuses the quizzes have is itself unknown.
        assert key in unknown or key.startswith("count.qw_quiz.")
