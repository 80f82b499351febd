"""Write posts as WXR, in the way that gets them through WordPress's importer intact."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from xml.sax.saxutils import escape, quoteattr

from qwsync.wordpress.phpserial import looks_serialized, serialize
from qwsync.wordpress.wxr import Term

# In the past, or publishing would only schedule a post.
_FIRST_DATE = datetime(2015, 1, 1)
_DATE_SECONDS = 9 * 365 * 24 * 3600
_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0"
  xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/"
  xmlns:content="http://purl.org/rss/1.0/modules/content/"
  xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
<title>Questions</title>
<link>{url}</link>
<wp:wxr_version>1.2</wp:wxr_version>
<wp:base_site_url>{url}</wp:base_site_url>
<wp:base_blog_url>{url}</wp:base_blog_url>
<wp:author>
  <wp:author_login>qwsync</wp:author_login>
  <wp:author_display_name>qwsync</wp:author_display_name>
</wp:author>
"""


@dataclass(slots=True)
class Draft:
    """Always a draft: the importer adds meta and terms after the plugin has indexed a post."""

    type: str
    text: str
    identity: str  # the same in every export of this post; gives it its date and slug
    guid: str
    meta: dict[str, str | tuple[str, ...]]
    terms: list[Term]
    id: int = 0  # 0 leaves it to the site


def wxr_of(drafts: Iterable[Draft], home_url: str) -> Iterator[str]:
    yield _HEAD.format(url=escape(home_url))
    taken: set[int] = set()
    for draft in drafts:
        digest = hashlib.sha256(draft.identity.encode()).hexdigest()[:16]
        # The importer takes posts of one title and date for the same post.
        second = int(digest, 16) % _DATE_SECONDS
        while second in taken:
            second += 1
        taken.add(second)
        yield _item(draft, f"question-{digest}", _FIRST_DATE + timedelta(seconds=second))
    yield "</channel>\n</rss>\n"


def _item(draft: Draft, slug: str, date: datetime) -> str:
    fields = {
        "title": _cdata(draft.text),
        "dc:creator": "qwsync",
        "guid": escape(draft.guid),
        "content:encoded": _cdata(draft.text),
        "excerpt:encoded": "",
        "wp:post_id": draft.id,
        "wp:post_date": date,
        "wp:post_date_gmt": "0000-00-00 00:00:00",  # as for any draft that was never published
        "wp:comment_status": "closed",
        "wp:ping_status": "closed",
        "wp:post_name": slug,
        "wp:status": "draft",
        "wp:post_parent": 0,
        "wp:menu_order": 0,
        "wp:post_type": draft.type,
        "wp:post_password": "",
        "wp:is_sticky": 0,
    }
    lines = [f"<{name}>{value}</{name}>" for name, value in fields.items()]
    for term in draft.terms:
        named = f"domain={quoteattr(term.taxonomy)} nicename={quoteattr(term.slug)}"
        lines.append(f"<category {named}>{_cdata(term.name)}</category>")
    for key, value in draft.meta.items():
        lines.append(
            f"<wp:postmeta><wp:meta_key>{key}</wp:meta_key>"
            f"<wp:meta_value>{_cdata(_stored(value))}</wp:meta_value></wp:postmeta>"
        )
    return "<item>\n" + "".join(f"  {line}\n" for line in lines) + "</item>\n"


def _stored(value: str | tuple[str, ...]) -> str:
    if not isinstance(value, str):
        return serialize(value)
    return f's:{len(value.encode())}:"{value}";' if looks_serialized(value) else value


def _cdata(text: str) -> str:
    """Inside CDATA a parser would turn a CR into LF, and so break serialized lengths."""
    inner = text.replace("]]>", "]]]]><![CDATA[>").replace("\r", "]]>&#13;<![CDATA[")
    return f"<![CDATA[{inner}]]>"
