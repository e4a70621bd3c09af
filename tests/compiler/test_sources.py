"""Sources as they arrive: pasted, with host code, spread over files."""

import re
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab import ir, plugin
from hetero_lab.backends.protocol import CompiledKernel
from tests.compiler.reading import kernel, module, steps

PASTED = Path(__file__).with_name("pasted.cu").read_text()
CLEAN = (
    '// Größe, 大小\n#define N \\\n  3\nkernel void k(global int* a) {\n  *a = N; printf("a\u00a0b");\n}\n'
)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("kernel void", "ker\u200bnel\u3000void"),
        CLEAN.replace("Größe", "\u201cGröße\u201d \u2013 it\u2019s"),
        CLEAN.rstrip(),
    ],
    ids=["crlf", "cr", "bom", "nbsp", "invisible", "typographic comment", "no last newline"],
)
def test_saved_text_gives_the_same_kernel(saved):
    compiled = module(saved)
    assert not compiled.diagnostics
    assert compiled.kernels["k"].blocks == kernel(CLEAN).blocks
    assert steps(compiled.kernels["k"], ir.Print)[0].format == "a\u00a0b"


def test_a_whole_program_yields_its_kernel():
    data = np.arange(4, dtype=np.float32)
    hl.compile(PASTED)["scale"][1, 4](data)
    assert data.tolist() == [102, 105, 108, 111]
    assert [(found.severity, found.message) for found in module(PASTED).diagnostics] == [
        ("note", "thrust/device_vector.h was not found, and is left out"),
        ("note", "../common/course.h was not found, and is left out"),
        (
            "note",
            "host code is not run (main, total); launch the kernels from Python"
            ", or run it all with %%program or hl.run",
        ),
    ]


def test_the_device_text_keeps_its_lines_and_needs_no_host_library():
    text = module(PASTED).kernels["scale"].device_text.source.text
    assert not re.search(r"std::|iostream|thrust|course\.h|<<<|int main|Timer", text)
    line = next(i for i, row in enumerate(PASTED.split("\n")) if "__global__" in row)
    assert text.split("\n")[line:] == PASTED.split("\n")[line:]
    assert not module(text).diagnostics


def test_a_missing_header_is_blamed_when_a_kernel_fails():
    with pytest.raises(
        hl.CompileError, match=r"(?s)line 1: warning: sizes.h was not found.*identifier 'TILE'"
    ):
        module('#include "sizes.h"\n__global__ void k(int* a) { *a = TILE; }\nint main() {}')


def test_a_missing_header_is_an_error_without_host_code():
    with pytest.raises(hl.CompileError, match=r"line 1: error: 'sizes.h' file not found"):
        module('#include "sizes.h"\n__global__ void k() {}')


def test_an_unclosed_brace_is_not_hidden_with_the_host_code():
    with pytest.raises(hl.CompileError, match="expected '}'"):
        module("int main() {\n__global__ void k() {}")


def test_a_host_headers_complaint_about_the_platform_is_only_a_warning():
    headers = (("timer.h", "#ifndef __linux__\n#error no timer\n#endif\ndouble now() { return 0; }"),)
    (warning, _) = module('#include "timer.h"\n__global__ void k() {}', headers=headers).diagnostics
    assert (warning.severity, warning.message) == ("warning", "no timer")


@pytest.mark.parametrize(("macro", "compiles"), [("__linux__", True), ("TILE", False)])
def test_only_an_error_about_the_platform_is_passed_over(macro, compiles):
    text = f"#ifndef {macro}\n#error missing\n#endif\n__global__ void k() {{}}\nint main() {{}}"
    with nullcontext() if compiles else pytest.raises(hl.CompileError, match="line 2: error: missing"):
        assert module(text).kernels


def test_alignas_may_follow_shared():
    (tile,) = kernel(
        "__global__ void k() { static __shared__ alignas(alignof(float4)) char t[4]; *t = 1; }"
    ).allocations
    assert tile.align == 16


def test_included_files_keep_their_own_lines(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/outer.h").write_bytes(b'\xef\xbb\xbf#pragma once\r\n#include "inner.h" // caf\xe9\r\n')
    (tmp_path / "lib/inner.h").write_text('#include "cell.h"\nint f(int x) {\nreturn x * SEVEN; }')
    text = '#define OUTER "lib/outer.h"\n#include OUTER\n#include <lib/outer.h>\n'
    text += "kernel void k(global int* a) { *a = f(*a); }"
    compiled = kernel(
        text, include_dirs=(str(tmp_path),), headers=(("cell.h", "#define SEVEN 7"), ("no.h", ""))
    )
    (product,) = steps(compiled, ir.Op)
    assert str(product.at) == "line 3 of lib/inner.h"
    assert [name for name, _ in compiled.listing.included] == ["cell.h", "lib/inner.h", "lib/outer.h"]


def test_a_parent_folder_is_reached_when_it_is_an_include_folder(tmp_path):
    (tmp_path / "lab").mkdir()
    (tmp_path / "common.h").write_text("void f() {\noops; }")
    with pytest.raises(hl.CompileError, match=r"line 2 of \.\./common\.h: error"):
        module('#include "../common.h"', include_dirs=(str(tmp_path / "lab"), str(tmp_path)))


def test_embed_reads_from_an_include_folder(tmp_path):
    (tmp_path / "table.bin").write_bytes(b"\0\xff\r\n")
    compiled = module('constant uchar table[] = {\n#embed "table.bin"\n};', include_dirs=(str(tmp_path),))
    assert compiled.variables["table"].initial == b"\0\xff\r\n"


@pytest.mark.parametrize("directive", ["include", "embed"])
@pytest.mark.parametrize("name", ["{outside}", "../solution.h", "link.h", "/hetero-lab/../..{outside}"])
def test_nothing_outside_the_include_folders_is_read(tmp_path, directive, name):
    (tmp_path / "solution.h").write_text("4242")
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/link.h").symlink_to(tmp_path / "solution.h")
    text = f'constant int x[] = {{\n#{directive} "{name.format(outside=tmp_path / "solution.h")}"\n}};'
    with pytest.raises(hl.CompileError, match="file not found"):
        module(text, include_dirs=(str(tmp_path / "lab"),))


def test_opencl_needs_no_change_for_a_driver():
    assert plugin.standalone_source(CompiledKernel(kernel(CLEAN)), numbered=False) == CLEAN + "\n"
