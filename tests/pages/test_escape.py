from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from qwsync.core.bench import Subject
from qwsync.pages.escape import code, markdown, spaced_markdown, terminal
from qwsync.pages.render import render
from tests.support.benches import audit, bench, post

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~#+-=!&;:. \na1é", "&amp;", "<b>", "1. ", "---", "http://a.example"]
awkward = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)


def texts(page):
    """The text of each block, which must hold no markup but code."""
    inline = [token.children for token in RENDERER.parse(page) if token.type == "inline"]
    assert {child.type for children in inline for child in children} <= {"text", "code_inline"}
    return ["".join(child.content for child in children).strip() for children in inline]


@given(awkward, st.sampled_from([markdown, spaced_markdown, code]))
def test_any_text_renders_as_itself(text, escape):
    line = terminal(text).strip()
    assert texts(f"| a | b |\n|---|---|\n| {escape(text)} | end |") == ["a", "b", line, "end"]
    assert texts(f"- {escape(text)}") == [line]


def test_no_text_of_a_bench_becomes_markup_or_a_terminal_command():
    text = "\x1b[2J<img src=x> | [a](b)\n# `c`"
    posts = [post(n, stem=text, lang=text, choices=("a", "b")) for n in (1, 2)]
    report = audit(bench(posts, [Subject(1, text, text)]))
    html = RENDERER.render(render(report, "md"))
    assert "<img" not in html
    assert "<a " not in html
    assert html.count("<h1") == 1
    for form in ("text", "keys", "md"):
        assert "\x1b" not in render(report, form)
