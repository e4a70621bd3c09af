"""What a student gets from each way of installing, in a new environment outside the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support import needs

ROOT = Path(__file__).parents[2]
LESSON = "04-transpose.ipynb"

pytestmark = pytest.mark.timeout(900)


def run(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the sdist, so that a file missing from either shows."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    [path] = folder.glob("*.whl")
    return path


def test_the_wheel_suits_every_python_of_its_platform_and_is_complete(wheel):
    assert "-py3-none-" in wheel.name
    assert not wheel.name.endswith("any.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    for folder, place in {"hetero_lab": "", "notebooks": "lessons/", "exercises": "exercises/"}.items():
        tracked = run(needs.program("git"), "ls-files", cwd=ROOT / folder).splitlines()
        assert tracked
        assert {f"hetero_lab/{place}{name}" for name in tracked} - names == set()
    assert not any("sanitized" in name or "node_modules" in name for name in names)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_environment_runs_a_program_and_the_lesson(source, request, tmp_path_factory):
    home = tmp_path_factory.mktemp("my course")
    target = request.getfixturevalue("wheel") if source == "wheel" else f"git+{ROOT.as_uri()}"
    venv.create(home / "venv", symlinks=os.name != "nt")
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": home / "venv"}))
    # With CC=false, the install fails if it reaches for the system's C compiler.
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        home / "venv",
        "install",
        "--no-compile",
        target,
        cwd=home,
        CC="false",
        CXX="false",
    )

    student = {
        "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}",
        "HETERO_LAB_CACHE": str(home / "cache"),
        "JUPYTER_DATA_DIR": str(home / "jupyter"),
        "IPYTHONDIR": str(home / "ipython"),
    }
    where = run(
        scripts / "python", "-c", "import hetero_lab; print(hetero_lab.__file__)", cwd=home, **student
    )
    assert Path(where.strip()).is_relative_to(home)
    assert (home / "venv/share/jupyter/labextensions/hetero-lab/package.json").is_file()

    # With only the environment on the path, there is no other compiler or linker.
    bare = student | {"PATH": str(scripts)}
    run(scripts / "hetero-lab", "nvcc", ROOT / "benchmarks/kernels/building.cu", "-o", "a", cwd=home, **bare)
    assert run(home / "a", cwd=home, **bare) == "0 wrong, off by 0\n"

    run(scripts / "hetero-lab", "start", "lessons", "--copy-only", cwd=home, **student)
    run(scripts / "jupyter", "execute", "--inplace", LESSON, cwd=home / "lessons", **student)
    cells = json.loads((home / "lessons" / LESSON).read_text(encoding="utf-8"))["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert json.dumps(outputs).count("Right answer: True") == 3
    assert [output for output in outputs if output["output_type"] == "error"] == []
    assert any("application/vnd.jupyter.widget-view+json" in output.get("data", {}) for output in outputs)
