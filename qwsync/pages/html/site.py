"""Links to the site. Its home URL comes from its database, so it is trusted no more than a stem."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

_HOST_AND_PORT = re.compile(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?")


@dataclass(frozen=True)
class SiteLinks:
    name: str  # the host and any path
    url: str

    @property
    def edit_prefix(self) -> str:
        """With a post ID appended, the address of that post's edit screen."""
        return f"{self.url}/wp-admin/post.php?action=edit&post="


def linkable_site(home_url: str | None) -> SiteLinks | None:
    """None unless the URL is http or https. A login, query or fragment in it is dropped."""
    try:
        parts = urlsplit((home_url or "").strip())
    except ValueError:
        return None
    host = parts.netloc.rpartition("@")[2]
    if parts.scheme not in ("http", "https") or not _HOST_AND_PORT.fullmatch(host):
        return None
    path = parts.path.rstrip("/")
    return SiteLinks(
        host + path, f"{parts.scheme}://{host}{quote(path, safe='/%', errors='replace')}"
    )


def is_post(ref: str) -> bool:
    return ref.isascii() and ref.isdecimal()
