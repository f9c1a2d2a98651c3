"""Decodes users' files to text."""

import webencodings


def decode(data: bytes) -> str:
    """Decodes UTF-8, or the encoding that a byte order mark names, and gives the text Unix line ends.

    A byte of a legacy code page becomes U+FFFD.
    """
    text: str = webencodings.decode(data, "utf-8")[0]
    return text.replace("\r\n", "\n").replace("\r", "\n")


NUL_MESSAGE = "the file holds NUL bytes: it is binary, or UTF-16 without a byte order mark. Save it as UTF-8"
