"""Which post a record was imported as, or exported from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rapidfuzz import fuzz

from qwsync.core.bench import Post
from qwsync.core.question import Question
from qwsync.match.keys import text_key
from qwsync.plan.exported import stamp_of
from qwsync.plan.keys import ImportKey, source_of
from qwsync.plan.records import Record
from qwsync.plan.site import Site

# An id that more posts share, such as a constant in an `id` column, identifies nothing.
_MOST_POSTS_PER_ID = 50


@dataclass(frozen=True, slots=True)
class Link:
    post: Post
    by: Literal["export", "id", "content"]
    exported_digest: str = ""
    taken_by: str | None = None  # the ref of an earlier record that speaks for this post


class Linker:
    """Each post gets at most one record that speaks for it: the earlier file's, and within a file
    the one that is most like it."""

    def __init__(self, site: Site, records: Sequence[Record]) -> None:
        self._site = site
        self._stems = {record.question.stem for record in records}
        self._keys = {record.key for record in records}
        self._speaker: dict[int, Record] = {}
        self.links: dict[Record, Link] = {}
        for _, of_pack in groupby(records, key=lambda record: record.pack.path):
            self._link_pack(list(of_pack))

    def _link_pack(self, records: list[Record]) -> None:
        offers = [(record, link) for record in records for link in self._offers(record)]
        alike = [self._has_same_stem(record, link.post) for record, link in offers]
        offered = Counter(link.post.source for _, link in offers)
        agreeing = Counter(
            link.post.source for (_, link), same in zip(offers, alike, strict=True) if same
        )
        closest_first = sorted(
            (offer for offer, same in zip(offers, alike, strict=True) if same),
            key=lambda offer: self._site.key_of.get(offer[1].post.id) != offer[0].key,
        )
        for record, link in closest_first:
            self._take(record, link)
        for record, link in offers:
            source = link.post.source
            is_open = record not in self.links
            if is_open and self._is_rewrite(record, link, agreeing[source], offered[source]):
                self._take(record, link)
        for record in records:
            if record not in self.links:
                self._link_by_content(record)

    def _offers(self, record: Record) -> list[Link]:
        stamp = stamp_of(record.question, self._site.home_url)
        if stamp and stamp.post_id in self._site.posts:
            return [Link(self._site.posts[stamp.post_id], "export", stamp.digest)]
        posts = self._site.by_id_half.get(record.key.named, [])
        if len(posts) > _MOST_POSTS_PER_ID:
            return []
        return [Link(post, "id") for post in posts if not self._is_anothers(record, post)]

    def _is_anothers(self, record: Record, post: Post) -> bool:
        """Another record with this id asks exactly what the post asks. This one may be a question
        that was held when the post was made, so it must not overwrite it."""
        content = ImportKey.of(self._site.bench.question(post)).content
        as_it_stands = ImportKey(content, record.key.named)
        return as_it_stands != record.key and as_it_stands in self._keys

    def _has_same_stem(self, record: Record, post: Post) -> bool:
        if self._site.key_of.get(post.id) == record.key:
            return True
        stem = record.question.stem
        if stem != post.stem and text_key(stem) != text_key(post.stem):
            return False
        is_translation = bool(post.lang) and post.lang != record.question.lang
        shares_choice = any(choice in (post.choices or ()) for choice in record.question.choices)
        return shares_choice and not (is_translation and not record.question.source)

    def _is_rewrite(self, record: Record, link: Link, agreeing: int, offered: int) -> bool:
        """Whether a record with another stem is still a new version of the post."""
        if link.by == "export":
            return True
        question, stored = record.question, self._site.bench.question(link.post)
        resembles = _resembles(question, stored)
        if question.source:
            # If another record holds the post's stem, the ids were dealt out anew.
            return resembles or stored.stem not in self._stems
        # Every pack has a question 1. Without a source, the rest of the file has to vouch.
        is_same_name = stored.source == source_of(question, record.pack.path)
        return resembles and (2 * agreeing >= offered or (is_same_name and offered <= 2))

    def _take(self, record: Record, link: Link) -> None:
        if record in self.links:
            return
        speaker = self._speaker.setdefault(link.post.id, record)
        if speaker is record:
            self.links[record] = link
        elif link.by == "export" and speaker.pack is not record.pack:
            self.links[record] = Link(link.post, link.by, taken_by=speaker.question.ref)

    def _link_by_content(self, record: Record) -> None:
        """A post that was made from this very text, whatever an editor has made of it since."""
        for post in self._site.by_content_half.get(record.key.content, ()):
            if self._site.key_of[post.id] == record.key or not self._site.is_unedited(post):
                speaker = self._speaker.get(post.id)
                taken_by = speaker.question.ref if speaker else None
                self.links[record] = Link(post, "content", taken_by=taken_by)
                return


def _resembles(record: Question, stored: Question) -> bool:
    if len(record.choices) > 2 and set(record.choices) == set(stored.choices):
        return True
    least = 60 if record.answer == stored.answer else 85
    return fuzz.ratio(record.stem.casefold(), stored.stem.casefold()) >= least
