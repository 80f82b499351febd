"""Put a page together, with its styles, its script and its links to the site."""

import hashlib
import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from urllib.parse import quote, urlsplit

from jinja2 import Environment
from markupsafe import Markup

from qwsync.pages.environment import new_environment
from qwsync.pages.escape import terminal

_STYLES = ("base.css", "layout.css", "charts.css", "lists.css", "print.css")
_HOST_AND_PORT = re.compile(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?")


def render_page(name: str, home_url: str | None, scripts: tuple[str, ...], **values: object) -> str:
    """Fill templates/html/NAME.html.j2. `scripts` come after page.js, and use its functions."""
    template = _environment().get_template(f"html/{name}.html.j2")
    return template.render(
        values,
        site=linkable_site(home_url),
        style=_inlined(_STYLES),
        script=_inlined(("page.js", *scripts)),
    )


@dataclass(frozen=True)
class Inlined:
    """Our own CSS or JavaScript. The page's policy allows it, and nothing else, by its hash."""

    text: str

    @property
    def digest(self) -> str:
        return "sha256-" + b64encode(hashlib.sha256(self.text.encode()).digest()).decode()


def _inlined(names: tuple[str, ...]) -> Inlined:
    folder = files("qwsync.pages") / "templates" / "html"
    return Inlined("\n".join((folder / name).read_text(encoding="utf-8") for name in names))


@cache
def _environment() -> Environment:
    environment = new_environment(_printable, is_html=True)
    environment.tests["post"] = is_post
    environment.filters |= {"multiline": _multiline, "printable": terminal}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def _printable(value: object) -> object:
    """Escaping leaves control characters and right-to-left overrides in. Markup is our own."""
    return value if hasattr(value, "__html__") else terminal(value)


def _multiline(text: str) -> Markup:
    """Keeps the line breaks and tabs that every other value loses."""
    lines = (Markup("\t").join(map(terminal, line.split("\t"))) for line in re.split("\r?\n", text))
    return Markup("\n").join(lines)


@dataclass(frozen=True)
class SiteLinks:
    """The home URL comes from the site's database, so it is trusted no more than a stem."""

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
