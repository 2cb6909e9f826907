"""Bytes to text."""

import codecs

import chardet

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, without a byte-order mark, and its encoding. Raises `UnicodeError` if that does not fit."""
    if not encoding or data.startswith(MARKS):
        encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if not encoding:
        raise UnicodeError("not text")
    return data.decode(encoding).removeprefix("\ufeff"), encoding
