"""A site in memory. It gives qwsync the rows that read.php would, and carries out tasks in the
order of writes that apply/php has, so that a kill can come between any two."""

import copy
import zlib
from dataclasses import dataclass, field
from itertools import count

from qwsync.bench.rows import PostRow, RawTable, SiteRows, TermRow
from qwsync.core.bench import Details, Origin, PostDates
from qwsync.core.errors import QwsyncError
from qwsync.core.marks import ROLLED_BACK_META, TRASH_TIME_META, UNDO_META, WRITTEN_META

NO_DATE = "0000-00-00 00:00:00"
TERMS = {"easy": 1, "normal": 2, "hard": 3, "red": 4, "green": 5, "blue": 6}
TAXONOMY = {term_id: "qw_difficulty" if term_id < 4 else "qw_subject" for term_id in TERMS.values()}


@dataclass
class StoredPost:
    columns: dict
    meta: dict = field(default_factory=dict)
    terms: set = field(default_factory=set)
    indexed: tuple | None = None  # its row in the plugin's index, and its subjects there


class ModelSite:
    def __init__(self, has_transactions):
        self.has_transactions = has_transactions
        self.posts, self.options = {}, {}
        self.writes_to_live = None
        self._ids, self._clock = count(1), count(1)

    def install(self, monkeypatch):
        for module in ("qwsync.bench.wpcli", "qwsync.apply.state"):
            monkeypatch.setattr(f"{module}.read_wpcli", lambda *_, **__: self.rows())
        monkeypatch.setattr("qwsync.wordpress.runner.WpCli.run_php", self._run)

    def rows(self):
        origin = Origin("wp-cli", "model", "https://quiz.example", "wp_", database="model")
        rows = SiteRows(
            origin, details=Details(), charsets={"posts": "utf8mb4", "postmeta": "utf8mb4"}
        )
        rows.terms = [TermRow(n, n, TAXONOMY[n], slug, slug, 0) for slug, n in TERMS.items()]
        rows.details.history = [(at, *option) for at, option in enumerate(self.options.items())]
        index, subject_rows = [], []
        for post_id, post in self.posts.items():
            texts = ("post_status", "post_title", "post_content", "guid")
            rows.questions.append(PostRow(post_id, *map(post.columns.get, texts)))
            dates = ("post_date_gmt", "post_date_gmt", "modified", "modified")
            rows.details.dates[post_id] = PostDates(*map(post.columns.get, dates))
            rows.links += [(post_id, term_id) for term_id in post.terms]
            for meta_id, (key, value) in enumerate(post.meta.items(), 1):
                if key.startswith(UNDO_META):
                    rows.details.undo_marks.append((post_id, key.removeprefix(UNDO_META)))
                else:
                    rows.meta.add([(meta_id, post_id, key, _serialized(value))])
            if post.indexed:
                index.append((post_id, *post.indexed[0]))
                subject_rows += [(post_id, term_id) for term_id in post.indexed[1]]
        rows.index = _table(("question_id", "lang", "difficulty", "type", "valid"), index)
        rows.subject_rows = _table(("question_id", "term_id"), subject_rows)
        rows.extra = {"checksum": zlib.crc32(repr(self.posts).encode()), "has_trash": True}
        rows.extra |= {"creators": [], "termmeta_has_transactions": self.has_transactions}
        return rows

    def add(self, columns, meta, slugs):
        post = self.posts[next(self._ids)] = StoredPost({"guid": "", "post_date_gmt": NO_DATE})
        post.meta, post.terms = dict(meta), {TERMS[slug] for slug in slugs}
        self._finish(self._save(post, columns))

    def edit(self, post_id, columns, meta, subject):
        post = self.posts[post_id]
        post.meta |= meta
        post.terms |= {TERMS[subject]} if subject else set()
        self._finish(self._save(post, columns))

    def empty_trash(self):
        self.posts = {n: p for n, p in self.posts.items() if p.columns["post_status"] != "trash"}

    def kill_after(self, share):
        self.writes_to_live = None if share is None else int(share * 16)

    @staticmethod
    def _finish(writes):
        for _ in writes:
            pass

    def _run(self, _sources, call):
        saved = copy.deepcopy((self.posts, self.options))
        results = []
        for number, _ in enumerate(self._write(call, results)):
            if number == self.writes_to_live:
                if self.has_transactions:
                    self.posts, self.options = saved
                raise QwsyncError("PHP was killed.")
        yield "committed", results

    def _write(self, call, results):
        """Yields before each write."""
        self.options |= call["options"]
        self._log_row = f"qwsync_log_{call['plan_id']}_{len(self.options)}"
        for task in call["tasks"]:
            post = self.posts.get(task["target"])
            if not self.has_transactions and (start := _STARTS.get(task["operation"])):
                saved = f"modified={post.columns['modified'].replace(' ', 'T')}"
                self._log(
                    task,
                    start,
                    task["target"],
                    f"{task.get('detail_so_far', task['detail'])} {saved}",
                )
            target = yield from getattr(self, f"_{task['operation']}")(task, post, call)
            yield
            if task["event"]:
                self._log(task, task["event"], target or task["target"], task["detail"])
            results.append(("written", ""))

    def _log(self, task, state, target, detail):
        line = f"\n{task['position']} {state} {target} {detail}".rstrip()
        self.options[self._log_row] = self.options.get(self._log_row, "1") + line

    def _note(self, _task, _post, _call):
        yield

    def _save_question(self, _task, post, _call):
        yield from self._save(post, {})

    def _create_question(self, task, post, _call):
        yield
        post_id = task["target"] or next(self._ids)
        draft = task["columns"] | {"post_status": "draft", "guid": task["guid"]}
        draft |= {"post_date_gmt": NO_DATE, "modified": NO_DATE}
        post = self.posts.setdefault(post_id, StoredPost(draft))
        post.meta.pop(WRITTEN_META, None)
        yield from self._change(post, draft, task["meta"], task["terms"])
        post.meta.pop(ROLLED_BACK_META, None)
        if not self.has_transactions:
            self._log(task, "begun", post_id, task["detail"])
        yield from self._save(post, task["columns"])
        yield
        post.meta[WRITTEN_META] = task["written"]
        return post_id

    def _edit_question(self, task, post, call):
        yield
        if not (task["is_resumed"] and call["undo_meta"] in post.meta):
            post.meta[call["undo_meta"]] = post.columns["post_date_gmt"]
        yield from self._change(post, task["columns"], task["meta"], task["terms"])

    def _revert_question(self, task, post, call):
        dates = (
            {"post_date_gmt": post.meta[call["undo_meta"]]}
            if "post_status" in task["columns"]
            else {}
        )
        yield from self._change(post, task["columns"] | dates, task["meta"], task["terms"])
        yield
        if task["is_last"]:
            del post.meta[call["undo_meta"]]

    def _remove_question(self, _task, post, call):
        yield
        yield from self._save(post, {"post_status": "trash"}, call["plan_id"])

    def _change(self, post, columns, meta, terms):
        for key, value in meta.items():
            yield
            post.meta[key] = value
        for taxonomy, slugs in terms.items():
            new = {TERMS[slug] for slug in slugs}
            old = {term_id for term_id in post.terms if TAXONOMY[term_id] == taxonomy}
            for term_id in (*sorted(new - old), *sorted(old - new)):
                yield
                post.terms ^= {term_id}
        yield from self._save(post, columns)

    def _save(self, post, columns, rolled_back=None):
        if columns.get("post_status") == "trash" != post.columns.get("post_status"):
            for key, value in ((TRASH_TIME_META, "1"), (ROLLED_BACK_META, rolled_back)):
                if value:
                    post.meta.pop(key, None)  # A new row comes last.
                    post.meta[key] = value
        elif columns.get("post_status", "trash") != "trash":
            post.meta.pop(TRASH_TIME_META, None)
        yield
        now = f"2026-01-01 00:00:00.{next(self._clock):06}"
        post.columns |= columns | {"modified": now}
        is_live = post.columns["post_status"] == "publish"
        if is_live and post.columns["post_date_gmt"] == NO_DATE:
            post.columns["post_date_gmt"] = now[:19]
        yield
        levels = [slug for slug, n in TERMS.items() if n in post.terms and n < 4]
        row = (post.meta.get("qw_lang", ""), "".join(levels[:1]), post.meta.get("qw_type", ""), 1)
        post.indexed = (row, [n for n in post.terms if n >= 4]) if is_live else None


_STARTS = {"edit_question": "begun", "revert_question": "undoing", "remove_question": "undoing"}


def _serialized(value):
    if not isinstance(value, list | tuple):
        return "" if value is None else str(value)
    items = "".join(f'i:{at};s:{len(text.encode())}:"{text}";' for at, text in enumerate(value))
    return f"a:{len(value)}:{{{items}}}"


def _table(names, rows):
    return RawTable(
        "table", {name: [str(row[at]) for row in rows] for at, name in enumerate(names)}
    )
