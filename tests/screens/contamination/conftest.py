import pytest

from tests.support.canary import canary, torch  # noqa: F401
from tests.support.completions import Counting, serving
from tests.support.llama import llama_server  # noqa: F401


@pytest.fixture
def server():
    with serving(Counting(knows=("knows", "knows-too"))) as counting:
        yield counting
