from hypothesis import given
from hypothesis import strategies as st

from qwsync.wordpress.wxr import WxrItem, parse_wxr
from tests.support.bench_files import WXR

AWKWARD = ["]]>", "<![CDATA[", "]", ">", " ", "\r\n", "\r", "\0", "&amp;", "\ufdd0000d", "\uffff"]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8")).map("".join)


@given(TEXT, st.integers(1, 60))
def test_any_text_round_trips_in_chunks_of_any_size(text, size):
    data = WXR.replace(b"What is 1 + 1?", text.replace("]]>", "]]]]><![CDATA[>").encode())
    chunks = [data[:100]] + [data[at : at + size] for at in range(100, len(data), size)]
    items = [record for record in parse_wxr(chunks, "export.xml") if isinstance(record, WxrItem)]
    assert [item.content for item in items] == [text]
