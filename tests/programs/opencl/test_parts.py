"""The platform's tables against Khronos's header, and its parts that need no program."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.compiler import compile_source
from hetero_lab.core.images import ORDERS, TYPES
from hetero_lab.core.source import Listing, Location, Source
from hetero_lab.programs.building import khronos
from hetero_lab.programs.building.khronos import khronos_folders
from hetero_lab.programs.opencl import constants, handlers, sources
from hetero_lab.programs.opencl.functions import FUNCTIONS
from hetero_lab.programs.opencl.objects import ClError
from hetero_lab.programs.opencl.pixels import FORMATS
from hetero_lab.programs.opencl.unchecked import is_ignored

DOOR = Path(handlers.__file__).parent
HEADERS = "".join(
    (khronos_folders()[0] / "CL" / name).read_text() for name in ("cl.h", "cl_ext.h", "cl_gl.h")
)
DEFINED = {
    name: 1 << int(shift) if shift else int(number, 0)
    for name, shift, number in re.findall(r"#define CL_(\w+) +(?:\(1 << (\d+)\)|(-?(?:0x\w+|\d+)))", HEADERS)
}


@pytest.mark.parametrize(
    ("name", "prefix"),
    {
        "Status": "",
        "Execution": "",
        "Cl": "",
        "CommandType": "COMMAND_",
        "Mem": "MEM_",
        "MemoryType": "MEM_OBJECT_",
        "MapFlag": "MAP_",
        "QueueFlag": "QUEUE_",
        "BinaryType": "PROGRAM_BINARY_TYPE_",
        "BuildStatus": "BUILD_",
    }.items(),
)
def test_constants_are_khronoss(name, prefix):
    ours = dict(getattr(constants, name).__members__)
    assert ours == {each: DEFINED[prefix + each] for each in ours}


def test_each_answer_has_the_number_of_its_name():
    trees = (ast.parse(path.read_text()) for path in DOOR.glob("api/*.py"))
    calls = [it for tree in trees for it in ast.walk(tree) if isinstance(it, ast.Call)]
    runs = [it for it in calls if getattr(it.func, "id", "") == "numbered"]
    ours = {
        (each.arg.upper(), run.args[0].value + step) for run in runs for step, each in enumerate(run.keywords)
    }
    theirs = {
        (name[start:], number)
        for name, number in DEFINED.items()
        for start in (0, *(found.end() for found in re.finditer("_", name)))
    }
    assert len(ours) > 180
    assert ours - theirs == set()


def test_the_door_and_the_handlers_take_what_khronos_declares():
    listed = re.findall(r"^(DOES|MAKES)\((\w+), (\d+)\)", (DOOR / "functions.h").read_text(), re.MULTILINE)
    door = {name: (kind == "MAKES", int(count)) for kind, name, count in listed}
    bare = re.sub(r"/\*.*?\*/|\)\s*\([^()]*\)", "", HEADERS, flags=re.DOTALL).replace("(CL_CALLBACK", "")
    declared = {
        name: ("errcode_ret" in given, given.count(",") + (given.strip() != "void"))
        for name, given in re.findall(r"CL_API_CALL\s+(cl\w+)\(([^()]*)\)", bare)
    }
    assert door == {name: declared[name] for name in door}
    for name, (makes, count) in door.items():
        if name in FUNCTIONS:
            assert (FUNCTIONS[name].makes, FUNCTIONS[name].word_count) == (makes, count), name
        else:
            assert name not in handlers.lacking(name).why
    assert FUNCTIONS.keys() <= door.keys()


@pytest.mark.parametrize(
    ("order", "kind", "keywords"),
    [
        ("BGRA", "UNORM_INT8", {"normalized": True, "order": "BGRA"}),
        ("RA", "SNORM_INT16", {"normalized": True, "order": "RA"}),
        ("RGB", "UNORM_SHORT_565", {"packed": "565"}),
        ("LUMINANCE", "HALF_FLOAT", {"order": "LUMINANCE"}),
    ],
)
def test_a_fill_gives_the_pixel_that_a_kernel_writes(order, kind, keywords):
    write = hl.compile(
        "kernel void k(write_only image1d_t to, float4 colour) { write_imagef(to, 0, colour); }"
    )
    pixel, colour = np.zeros((1, ORDERS[order].stored), TYPES[kind].dtype), np.float32([0.3, 1.5, 0.9, -0.6])
    write["k"](hl.Image(pixel, **keywords), colour, global_size=1)
    assert FORMATS[ORDERS[order].code, TYPES[kind].code].pixel(colour.tobytes()) == pixel.tobytes()


def test_options():
    options = sources.parse_options(
        '-D A -DB=2 -D "C=(1 + 2)" -UA -I "a b" -cl-mad-enable -w', Path("/top"), -43
    )
    assert (options.defines, options.quiet) == ({"B": "2", "C": "(1 + 2)"}, True)
    assert list(map(Path, options.folders)) == [Path("/top/a b"), Path("/top")]
    for wrong in ("-D", '-I "a', "-cl-std=CL9.9"):
        with pytest.raises(ClError):
            sources.parse_options(wrong, Path(), -43)


@pytest.mark.parametrize(
    "held", ["", "[]", '{"type": 4}', '{"type": 9, "units": []}', '{"type": 4, "units": [1]}']
)
def test_a_damaged_binary_is_refused(held):
    assert sources.from_binary(b"hetero-lab OpenCL binary 1\n" + held.encode()) is None


def test_a_binary_of_the_first_format_opens():
    held = b'{"type": 4, "units": [{"text": "kernel", "defines": {"A": "1"}, "headers": {"a.h": ""}}]}'
    source = Source("kernel", "opencl", (("A", "1"),), (), (("a.h", ""),))
    assert sources.from_binary(b"hetero-lab OpenCL binary 1\n" + held) == (4, (source,))


def test_linked_programs_keep_their_own_macros_and_static_names():
    shared = "struct P { int a; };\n#define K {}\nstatic constant int own[] = {K};\n".replace("{}", "%d")
    first = shared % 1 + "int f(struct P p) { return own[0] + p.a; }"
    second = (
        shared % 2 + "int f(struct P);\nkernel void k(global int* x) { x[0] = f((struct P){own[0] * 10}); }"
    )
    module = compile_source(sources.linked([Source(first, "opencl"), Source(second, "opencl")]))
    hl.Program(module)["k"](x := np.zeros(1, np.int32), global_size=1)
    assert (x[0], module.diagnostics) == (21, ())


def test_a_header_may_name_the_cxx_library_under_an_if():
    assert list(hl.compile("#ifdef __cplusplus\n#include <algorithm>\n#endif\n__kernel void k() {}")) == ["k"]


@pytest.mark.parametrize(
    ("body", "ignored"),
    [
        ("clFinish(q);", True),
        ("int e = clFinish(q);", True),
        ("int e; e = clFinish(q); e |= clFlush(q);", True),
        ("int e; e = clFinish(q); e = clFlush(q); check(e);", True),
        ("int e = clFinish(q); e |= clFlush(q); check(e);", False),
        ("int e; if (a) e = clFinish(q); else e = 0; check(e);", False),
        ("int e = 0; while (!e) e = clFinish(q);", False),
        ("outer = clFinish(q); check(); outer = 0;", False),
        ("int err = clFinish(q); CHECK;", False),
        ("CHECKED(clFinish(q));", False),
        ("return clFinish(q);", False),
        ("queue.finish();", True),
        ("int e; k = clCreateKernel(p, n, &e); k = clCloneKernel(k, &e);", True),
        ("int e; k = clCreateKernel(p, n, &e); if (e) stop();", False),
        ("k = clCreateKernel(p, n, NULL);", False),
    ],
)
def test_whether_a_status_is_ignored(body, ignored):
    listing = Listing(Source(f"#define CHECK if (err) stop()\nint f() {{ {body} }}", "opencl"))
    makes = "clCreateKernel" in body
    assert is_ignored(listing, Location("", 2), "clCreateKernel" if makes else "clFinish", makes) == ignored


def test_without_the_wheel_the_installed_headers_serve(tmp_path, monkeypatch):
    (installed := tmp_path / "prefix/include/CL").mkdir(parents=True)
    (installed / "cl.h").write_text("// installed")
    (installed.parent / "stdio.h").touch()
    monkeypatch.setattr(khronos, "_WHEEL", "no-such-wheel")
    monkeypatch.setattr(khronos, "_PREFIXES", ())
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "prefix"))
    monkeypatch.setenv("HETERO_LAB_CACHE", str(tmp_path / "cache"))
    (folder,) = khronos_folders.__wrapped__()
    assert [path.name for path in folder.iterdir()] == ["CL"]
    assert (folder / "CL/cl.h").read_text() == "// installed"
