"""Users' files as text, in whichever encoding they were saved and with whichever line ends."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What Excel, Notepad and Visual Studio save in. Each further candidate costs the others some right guesses
# on a short file. Baltic cp1257 is left out, since many Danish, Spanish and Portuguese lists pass for it.
_REGIONAL = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1258", "cp874"),
    *("cp932", "cp949", "gb18030", "big5hkscs", "euc_jis_2004", "koi8-r", "cp866", "mac-roman"),
)
# A separator that stands just before a line's end, as a page break does, makes no second line.
_LINE_END = re.compile(r"[\v\f\x85\u2028\u2029]?(?:\r\n?|\n)|[\v\f\x85\u2028\u2029]")
_HALF_A_CHARACTER = re.compile(r"(?<=[^\x00-\x7f])\\(?=[ \t]*$)", re.MULTILINE)


class NotText(ValueError):
    """Its text completes "the file ..."."""


@dataclass(frozen=True)
class Decoded:
    text: str
    """Without a byte order mark."""
    encoding: str
    """Python's name for it."""
    regional: bool
    """It has more than ASCII and is not Unicode, so nothing in it proves that the encoding is right."""


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    """Without an `encoding`, the likeliest is taken. Raises NotText."""
    import chardet  # here, since most launches read no file

    data = data.removeprefix(codecs.BOM_UTF8)  # it outlives a later save in another encoding
    # chardet names no encoding for a file with many control characters.
    name = (
        encoding
        or chardet.detect(
            data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _REGIONAL, compat_names=False
        )["encoding"]
    )
    try:
        codec = codecs.lookup(name or "utf-8").name
        text = data.decode(codec)
    except LookupError:
        raise NotText(f"cannot be read as {name!r}, which is not an encoding") from None
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise NotText(f"is not {name} text, at line {line}" if name else "is not text") from None
    return Decoded(text.removeprefix("\ufeff"), codec, not text.isascii() and not codec.startswith("utf"))


def with_newlines(text: str) -> str:
    """With LF for each line end: Windows's, old Macs', and those that slides and word processors paste."""
    return _LINE_END.sub("\n", text)


def source_text(data: bytes, encoding: str | None = None) -> str:
    """A kernel's source, with LF line ends. Raises NotText."""
    decoded = decode(data, encoding)
    text = with_newlines(decoded.text)
    # In Shift-JIS, Big5 and GBK, a character's second byte may be a backslash's. One short comment is too
    # little to tell the encoding by, and the compiler would join the next line to it.
    return _HALF_A_CHARACTER.sub("\ufffd", text) if decoded.regional else text


def file_text(path: Path, refusal: Callable[[str], Exception]) -> str:
    """A user's source file. What is wrong with it is raised as the caller's kind of error."""
    try:
        return source_text(path.read_bytes())
    except OSError as error:
        raise refusal(f"{path} cannot be read: {error.strerror}.") from None
    except NotText as error:
        raise refusal(f"{path} {error}.") from None
