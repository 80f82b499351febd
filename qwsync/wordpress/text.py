"""Bytes from a site's database as text."""

import codecs

# The server's latin1 is cp1252, with the five bytes that cp1252 leaves out standing for themselves.
SERVER_LATIN1 = "".join(
    bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)
)


class StoredText:
    """Latin1 tables hold either raw UTF-8 or true latin1, and only the bytes tell which."""

    def __init__(self) -> None:
        self.met_latin1 = False

    def decode(self, data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            self.met_latin1 = True
            return codecs.charmap_decode(data, "strict", SERVER_LATIN1)[0]
