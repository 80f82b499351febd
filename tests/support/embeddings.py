"""The default embedding models, which are downloaded on first use."""

from qwsync.config import Config
from qwsync.core.errors import QwsyncError
from qwsync.match.embeddings import embedder
from tests.support import needs


def real_embedder(multilingual=False):
    try:
        return embedder(Config(), True, multilingual=multilingual)
    except QwsyncError as error:
        return needs.missing(str(error))
