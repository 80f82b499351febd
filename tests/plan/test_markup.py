import pytest

from qwsync.plan.checks import active_markup


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "What does <SCRIPT src=x> do?",
        "<img src=x onerror=alert(1)>",
        "<img src=x onerror=alert(1) ",
        '<img src=x onerror="alert(1)',
        '<b title=">" onclick=x>hi</b>',
        "<unknown onmouseover = x>",
        "&#111;nerror= <img onerror=x>",
        '<a href="javascript:alert(1)">x</a>',
        '<a href="java&#115;cript:alert(1)">x</a>',
        '<a href="java\tscript:alert(1)">x</a>',
        '<a href="data:text/html,x">x</a>',
        "<svg/onload=x>",
        "<iframe>",
        "<style>*{display:none}</style>",
        '<p style="position:fixed">',
        '<meta http-equiv="refresh" content="0">',
        "<!--><script>x</script>-->",
    ],
)
def test_what_could_run_is_found(text):
    assert active_markup(text)


@pytest.mark.parametrize(
    "text",
    [
        "a < b & c > d",
        "if a<b and c>d",
        "for (i=0; i<n; i++) x=1",
        "List<int> and #include <stdio.h>",
        "H<sub>2</sub>O is <b>wet</b><br>",
        '<a href="https://example.org">a link</a>',
        "&lt;script&gt; is <i>escaped</i>",
        "1 < 2, and what does onclick= do?",
        "<b>JavaScript:</b> which is true?",
        "<scripture> and <linked>",
    ],
)
def test_harmless_text_passes(text):
    assert active_markup(text) is None
