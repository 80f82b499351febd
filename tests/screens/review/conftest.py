from tests.support.judge import _no_real_keys_or_long_waits, server  # noqa: F401
from tests.support.llama import llama_server  # noqa: F401
