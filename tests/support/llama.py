"""A real llama-server on loopback, with a model that is small enough for one core."""

import importlib.util

import pytest
import requests

from tests.support.llama_gguf import PACKAGES, gguf_file
from tests.support.needs import missing, program
from tests.support.site.downloads import CACHE
from tests.support.site.processes import Daemon

FROM_CONDA = CACHE / "llama" / "bin" / "llama-server"


class LlamaServer(Daemon):
    model = "smollm2"

    @property
    def url(self):
        """The base URL for both protocols."""
        return f"http://127.0.0.1:{self.port}/v1"

    def _prepare(self):
        self._program = FROM_CONDA if FROM_CONDA.exists() else program("llama-server")
        for package in PACKAGES:
            if importlib.util.find_spec(package) is None:
                missing(f"the Python package {package} is not installed")
        self._weights = gguf_file()

    def _command(self):
        options = {
            "--model": self._weights,
            "--alias": self.model,
            "--host": "127.0.0.1",
            "--port": self.port,
            "--threads": 1,
            "--parallel": 1,
            "--ctx-size": 4096,
            "--seed": 1,
        }
        return [str(self._program), *(str(word) for pair in options.items() for word in pair)]

    def _is_ready(self):
        try:
            return requests.get(f"http://127.0.0.1:{self.port}/health", timeout=5).ok
        except requests.RequestException:
            return False


@pytest.fixture(scope="session")
def llama_server():
    with LlamaServer() as server:
        yield server
