from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.core.text import NotText, decode, source_text

SEPARATORS = ["\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029", "\f\n"]
KERNEL = "__kernel void k(__global int* x) {\n    // NOTE\n    x[0] = 7;\n}\n"


def value_of(source, **options):
    x = np.zeros(1, np.int32)
    hl.compile(source, **options)["k"][1, 1](x)
    return x[0]


@pytest.mark.parametrize("separator", SEPARATORS, ids=ascii)
def test_a_pasted_separator_ends_a_line(separator, tmp_path):
    pasted = f"#define SEVEN 7\n{KERNEL}".replace("= 7", "= SEVEN").replace("\n", separator)
    (tmp_path / "k.h").write_bytes(pasted.encode())
    assert value_of(pasted) == value_of('#include "k.h"', include_dirs=tmp_path) == 7
    with pytest.raises(hl.CompileError, match=r"4 \|     x\[0\] = oops;"):
        hl.compile(pasted.replace("= SEVEN", "= oops"))


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        ("表", "cp932"),
        ("添字を求める機能", "cp932"),
        ("成功", "cp950"),
        ("計算索引，不允許", "cp950"),  # noqa: RUF001
        ("乗", "gbk"),
        ("größer… als", "cp1252"),
        ("индекс", "cp1251"),
        ("表", "utf-16"),
    ],
)
def test_a_comment_in_any_encoding_ends_with_its_line(comment, encoding, tmp_path):
    (tmp_path / "k.cl").write_bytes(KERNEL.replace("NOTE", comment).replace("\n", "\r\n").encode(encoding))
    assert value_of(Path(tmp_path / "k.cl")) == value_of('#include "k.cl"', include_dirs=tmp_path) == 7


def test_a_backslash_that_was_typed_still_joins_lines():
    for text, encoding in (("// größe\n#define A \\\n 1\n", "cp1252"), ("// 表\\\nx\n", "utf-8")):
        assert "\\\n" in source_text(text.encode(encoding))


def test_only_a_regional_encoding_is_in_doubt():
    assert not any(decode(data).regional for data in (b"", b"a\x1a", b"a\vb", "é".encode("utf-16")))
    assert decode("José\n".encode("cp1252")).regional


def test_the_whole_of_a_long_file_decides():
    text = "login,name\n" + "ada,Ada\n" * 40_000 + "zoe,Zoë\n"
    assert decode(text.encode()).text == text


def test_what_does_not_fit_the_named_encoding_is_refused_with_its_line():
    with pytest.raises(NotText, match="is not utf-8 text, at line 2"):
        decode("name\nJosé\n".encode("cp1252"), "utf-8")
    with pytest.raises(NotText, match="is not text"):
        decode(bytes(range(256)))
