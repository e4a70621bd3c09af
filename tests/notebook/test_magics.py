import subprocess
import sys

import pytest

import hetero_lab as hl
from hetero_lab.grading.notebooks import answers_in
from hetero_lab.notebook.exercises import Tutor
from tests.grading.making import notebook, vector_add


def kernel(value, name="k", flags=""):
    return f"%%kernel {flags}\n__kernel void {name}(__global int* x) {{\n    x[0] = {value};\n}}"


def test_loading_imports_nothing_heavy():
    script = """
import sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell()
before = set(sys.modules)
shell.run_line_magic("load_ext", "hetero_lab")
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - {"IPython", *sys.stdlib_module_names})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["hetero_lab"]


def test_each_kernel_becomes_a_name(cell):
    told = cell(
        "%%kernel\n__global__ void a(int* x) { *x = 1; }\n__global__ void pass(int* x) { *x = 2; }"
    ).out
    assert told == "CUDA C++ kernel a(int* x)\nCUDA C++ kernel pass(int* x), in Python pass_\n"
    assert cell("value_of(a), value_of(pass_)").value == (1, 2)


def test_templates_namespaces_and_overloads_become_names(cell):
    cell("""%%kernel
template <int N> __global__ void put(int* x) { *x = N; }
namespace lab { __global__ void inner(int* x) { *x = 3; } }
__global__ void twice(int* x) { *x = 1; }
__global__ void twice(float* x) { *x = 2; }""")
    assert cell("value_of(put[7]), value_of(inner), value_of(twice['twice(int*)'])").value == (7, 3, 1)
    assert "Choose one of" in str(cell("value_of(twice)").error)


def test_flags(cell, tmp_path):
    (tmp_path / "my headers").mkdir()
    (tmp_path / "my headers" / "far.h").write_text("#define FAR 100")
    (tmp_path / "near.h").write_text("#define NEAR 1000")
    cell("c = 30")
    flags = '--lang opencl -D A=2 -DB -D C={c} -D "E=(1 + 3)" -I "my headers"'
    cell(
        kernel("A + B + C + E + FAR + NEAR", flags=flags).replace(
            "\n", '\n#include "far.h"\n#include "near.h"\n', 1
        )
    )
    assert cell("value_of(k)").value == 1137


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--fast", "%%kernel [--lang"),
        ("-D", "expected one argument"),
        ("-D 'A=1", "quotation mark"),
        ("--lang metal", "opencl, cuda or sycl"),
        ("--backend simm", 'Did you mean "sim"'),
        ("-D A={np} -D B={tile}", "there is none called tile"),
        ("-I absent", "does not exist"),
    ],
)
def test_a_wrong_flag_says_why_and_retires_the_kernel(cell, flags, expected):
    cell(kernel(1), "a")
    shown = cell(kernel(2, flags=flags), "a").out
    assert expected in shown
    assert "Traceback" not in shown
    assert "out of date" in str(cell("value_of(k)").error)


@pytest.mark.parametrize("start", ["%", "# my kernel\n%%", "// my kernel\n\n%%", "n = 1\n%%"])
def test_a_misplaced_magic_says_why_and_retires_the_kernel(cell, start):
    cell(kernel(1), "a")
    shown = cell(kernel(2).replace("%%", start), "a").out
    assert "must be the cell's first line" in shown
    assert "Traceback" not in shown
    assert "out of date" in str(cell("value_of(k)").error)


def test_the_magic_may_stand_in_a_string_or_below_another(cell):
    assert cell(f'text = """\n{kernel(1)}"""').error is None
    assert cell(f"%%time\n{kernel(2)}").error is None
    assert cell("value_of(k)").value == 2


def test_the_cells_backend_wins_over_the_notebooks(cell, tmp_path):
    from importlib.resources import files

    (tmp_path / "mine.toml").write_text((files("hetero_lab.devices") / "h200.toml").read_text())
    cell(kernel(1, "free"))
    cell(kernel(1, "tied", "--backend sim"))
    assert cell("%backend sim:mine.toml").out == "Kernels run on sim:mine.\n"
    assert isinstance(cell("%backend nonsense").error, hl.LaunchError)
    free, tied = cell("[repr(k[1, 1](np.zeros(1, 'i4'))) for k in (free, tied)]").value
    assert "sim:mine" in free
    assert "sim:h200" in tied


@pytest.mark.parametrize("blank_lines", [0, 2])
def test_an_error_has_the_cells_line_and_a_caret_and_no_traceback(cell, blank_lines):
    shown = cell("\n" * blank_lines + kernel("oops")).out
    assert f"{3 + blank_lines} |     x[0] = oops;\n      |            ^" in shown
    assert "Traceback" not in shown
    assert ".py" not in shown


def test_warnings_show_in_the_cell(cell):
    assert "line 3: warning" in cell(kernel("1.5")).err
    assert cell("for _ in range(3): run = k[1, 64](np.zeros(1, 'i4'))").err.count("warning in k") == 1
    displayed = cell("k[1, 64](np.zeros(1, 'i4'))")
    assert (displayed.out + displayed.err).count("repeated write to x") == 1


def test_a_kernel_that_takes_a_variables_name_says_so(cell):
    cell("k = np.zeros(3)")
    assert "replaces your ndarray k" in cell(kernel(1)).err


@pytest.mark.parametrize("identity", ["a", None])
def test_a_failed_cell_retires_its_kernels_until_it_is_mended(cell, identity):
    cell(kernel(1), identity)
    cell(kernel(5, "other"), identity and "b")
    cell("saved = k")
    assert isinstance(cell(kernel("oops"), identity).error, hl.CompileError)
    assert "k is out of date" in str(cell("value_of(k)").error)
    assert "k is out of date" in str(cell("value_of(saved)").error)
    assert cell("value_of(other)").value == 5
    cell(kernel(2), identity)
    assert cell("value_of(k), value_of(saved)").value == (2, 1)


@pytest.mark.parametrize("edited", [kernel("oops", "renamed"), kernel(2).replace("__kernel", "")])
def test_a_cell_retires_its_kernel_even_if_the_name_is_gone(cell, edited):
    cell(kernel(1), "a")
    cell(edited, "a")
    assert "k is out of date" in str(cell("value_of(k)").error)


def test_a_failed_second_version_retires_the_name_but_not_the_first_version(cell):
    cell(kernel(1), "a")
    cell("first = k")
    cell(kernel("oops"), "b")
    assert "out of date" in str(cell("value_of(k)").error)
    assert cell("value_of(first)").value == 1


def test_a_question_mark_shows_the_signature(cell):
    cell(kernel(1))
    shown = cell("k?").out
    assert "k(__global int* x)" in shown
    assert "global_size" in shown


def test_a_kernel_called_sum_says_so_and_python_s_still_works(cell):
    for value in (1, 2):
        assert "takes the name of Python's sum" in cell(kernel(value, "sum"), "a").err
        assert cell("value_of(sum), sum([1, 2]), sum(it for it in (3, 4))").value == (value, 3, 7)
    assert cell("x = np.zeros(1, 'i4'); sum(x, grid=1, block=1); x[0]").value == 2
    assert "takes the name of Python's sum" in str(cell("sum(x)").error)
    cell("%%kernel\ntemplate <int N> __global__ void max(int* x) { *x = N; }")
    assert cell("value_of(max[5]), max(1, 2), max(np.arange(4)), max([1, -3], key=abs)").value == (
        5,
        2,
        3,
        -3,
    )
    cell(kernel(1, "set"))
    assert cell("isinstance(set([1]), set), isinstance([], set)").value == (True, False)
    assert "is a template" in str(cell("max.benchmark").error)


def test_python_s_sum_outlives_a_changed_helper_and_a_failed_cell(cell):
    cell("%%kernel\n#define A 1", "helper")
    cell(kernel("A", "sum"), "a")
    cell("%%kernel\n#define A 2", "helper")
    assert cell("value_of(sum), sum([1, 2])").value == (2, 3)
    cell(kernel("oops", "sum"), "b")
    assert cell("sum([1, 2])").value == 3
    assert "out of date" in str(cell("value_of(sum)").error)


def test_a_kernel_that_hides_a_module_or_a_variable_is_no_mystery(cell):
    assert "replaces your module np" in cell(kernel(3, "np")).err
    assert cell("value_of(np), np.ones(2).sum()").value == (3, 2)
    cell("k = np.zeros(3)\ndef add(a, b): return a + b")
    cell(kernel(1))
    cell(kernel(1, "add"))
    assert "replaces your ndarray k" in str(cell("k.shape").error)
    assert "replaces your function add" in str(cell("add(1, 2)").error)


MAGIC = "%%kernel --exercise vector-add"


@pytest.mark.parametrize(
    ("head", "graded"),
    [
        (f"%%time\n{MAGIC}\n", True),
        (f"\n%%capture --no-display out\n\n%%time\n {MAGIC}\n", True),
        (f"%%timeit -n1 -r1\n{MAGIC}\n", True),
        (f"\ufeff \r\n{MAGIC}\r\n", True),
        (f"{MAGIC}\v// from a slide\u2028", True),
        (f"In [3]: {MAGIC}\n", True),
        ("%%kernel\t--lang=OpenCL\xa0--exercise 'vector'\"_add\" # --exercise sum\n", True),
        ("%%kernel --exercise sum --exercise=vector-add#mine\n", True),
        ("%%kernel --exercise {name} --lang $language\n", True),
        ("%%kernel {flags}\n", True),
        (f"# mine\n{MAGIC}\n", False),
        (f"%%time\n# mine\n{MAGIC}\n", False),
        (f"%%writefile answer.cl\n{MAGIC}\n", False),
        (f"{MAGIC} -D N=1\n", False),
        (f"{MAGIC} --lang metal\n", False),
        ("%%kernel --exer vector-add\n", False),
        ("%%kernel # --exercise vector-add\n", False),
    ],
    ids=ascii,
)
def test_the_grader_takes_from_a_cell_what_the_notebook_took(cell, monkeypatch, head, graded):
    taken = []
    monkeypatch.setattr(Tutor, "answer", lambda _, __, it, name: taken.append((it.text, it.first_line)))
    cell("name, language, flags = 'vector-add', 'opencl', '--exercise vector-add'")
    # IPython would take the second line for a Python prompt.
    source = head + vector_add(before="/*\n" + ("" if "In [" in head else ">>> 1\n") + "*/")
    cell(source)
    found = answers_in(notebook(source).encode(), 10_000)
    assert taken == [(it.text, it.first_line) for it in found if not it.refusal]
    assert bool(taken) == graded
