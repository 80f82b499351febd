import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from qwsync.api._status import run_status
from qwsync.audit.webhook import Webhook
from qwsync.decisions import RecommendationNote
from tests.support.benches import audit, bench


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "status"


@pytest.fixture
def run(folder):
    """Run `status` on a list of posts, or on a bench."""

    def run(site, notes=None, webhook=None, count=10):
        site = bench(site) if isinstance(site, list) else site
        notes = {id_: RecommendationNote(**note) for id_, note in (notes or {}).items()}
        hook = Webhook(webhook) if webhook else None
        return run_status(folder, lambda _: audit(site, count=count), notes, hook)

    return run


@pytest.fixture
def webhook(monkeypatch):
    """A loopback server: its `url`, the `bodies` it got, and the `code` and `text` it answers."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    hook = SimpleNamespace(bodies=[], code=200, text="ok")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            hook.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(hook.code)
            self.end_headers()
            self.wfile.write(hook.text.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        hook.url = f"http://127.0.0.1:{server.server_port}/services/s3cret"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield hook
        server.shutdown()
        thread.join()
