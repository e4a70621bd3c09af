import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hetero_lab.compiler import cache, clang, driver, instantiate, invocation, limits
from hetero_lab.compiler.source.includes import gather
from hetero_lab.core.source import Source
from tests.compiler.reading import module

TEXT = '#include "value.h"\n__device__ char x = VALUE; template <int N> __global__ void t() { x = N; }'


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """The compilations that the worker is asked for, with an empty cache."""
    monkeypatch.setenv("HETERO_LAB_CACHE", str(tmp_path / "cache"))
    asked, in_worker = [], driver.in_worker
    monkeypatch.setattr(
        driver, "in_worker", lambda *arguments: asked.append(arguments) or in_worker(*arguments)
    )
    return asked


def folder_with(path, value):
    path.mkdir(exist_ok=True)
    (path / "value.h").write_text(f"#define VALUE {value}")
    return str(path)


def value(*folders):
    return module(TEXT, include_dirs=folders).variables["x"].initial[0]


def test_the_key_follows_the_files_and_not_their_place(builds, tmp_path):
    first, second = folder_with(tmp_path / "a", 1), folder_with(tmp_path / "b", 1)
    assert (value(first), value(second), len(builds)) == (1, 1, 1)
    assert module(TEXT, include_dirs=(second,)).source.include_dirs == (second,)
    folder_with(tmp_path / "b", 2)
    assert (value(second), value(first, second), value(second, first), len(builds)) == (2, 1, 2, 2)
    assert not any(str(tmp_path).encode() in entry.read_bytes() for entry in cache._folder().iterdir())


def test_the_key_follows_the_options_and_the_version(builds, monkeypatch):
    text = "constant char x = V + __LINE__;"
    given = [
        module(text, defines=(("V", v),), first_line=line)
        for v, line in (("1", 1), ("5", 1), ("5", 2), ("1", 1))
    ]
    assert ([compiled.variables["x"].initial[0] for compiled in given], len(builds)) == ([2, 6, 7, 2], 3)
    monkeypatch.setattr(cache, "_version", lambda: b"another")
    module(text, defines=(("V", "1"),))
    assert len(builds) == 4


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"VALUE", b"VALUF")]
)
def test_a_damaged_entry_is_made_again(builds, tmp_path, damage):
    folder = folder_with(tmp_path, 3)
    value(folder)
    (entry,) = cache._folder().iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert (value(folder), value(folder), len(builds)) == (3, 3, 2)


def test_a_cache_that_cannot_be_written_does_no_harm(builds, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert value(folder_with(tmp_path, 4)) == 4


def test_threads_share_the_worker_and_the_cache(builds):
    def compiled(number):
        return module(f"constant char x = {number};").variables["x"].initial[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(compiled, [1, 2, 1, 2, 1, 3])) == [1, 2, 1, 2, 1, 3]
    assert len(list(cache._folder().iterdir())) == 3


def test_the_entries_that_were_used_longest_ago_go_first(builds, monkeypatch):
    texts = [f"constant char x = {number};" for number in (1, 2, 3)]
    for text in (*texts, texts[0]):
        module(text)
    monkeypatch.setattr(
        limits, "CACHE_BYTES", sum(entry.stat().st_size for entry in cache._folder().iterdir()) - 1
    )
    cache._trim(cache._folder())
    monkeypatch.setattr(limits, "CACHE_BYTES", 1 << 30)  # or one key in 16 would trim again
    builds.clear()
    for text in texts:
        module(text)
    assert [bundle.listing.source.text for _, bundle, _ in builds] == [texts[1]]


def test_a_copied_cache_needs_neither_clang_nor_llvm(builds, tmp_path, monkeypatch):
    instantiate(module(TEXT, include_dirs=(folder_with(tmp_path, 1),)), "t<2>")
    monkeypatch.setenv("HETERO_LAB_CACHE", str(shutil.copytree(tmp_path / "cache", tmp_path / "copy")))
    script = f"""
import sys
sys.modules.update(ziglang=None)
import hetero_lab as hl
hl.compile({TEXT!r})["t<2>"]
assert hl.compiler.driver._worker.pid is None
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_precompiled_prelude_is_kept_and_mended_and_follows_its_headers(tmp_path, monkeypatch):
    headers = shutil.copytree(cache.HEADER_FOLDER, tmp_path / "headers")
    monkeypatch.setenv("HETERO_LAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(invocation, "HEADER_FOLDER", headers)
    bundle = gather(Source("__device__ int x = LATER;", "cuda"))
    assert "undeclared identifier 'LATER'" in clang.run(bundle, "", tmp_path).printed
    stored = max((tmp_path / "cache/kernels").iterdir(), key=lambda path: path.stat().st_size)
    first, data = stored.stat().st_ino, stored.read_bytes()
    clang.run(bundle, "", tmp_path)
    assert stored.stat().st_ino == first, "it was made again"
    stored.write_bytes(data[:-5000] + bytes(5000))
    assert "undeclared identifier 'LATER'" in clang.run(bundle, "", tmp_path).printed
    assert cache.is_intact(stored)
    with (headers / "cuda/prelude.h").open("a") as prelude:
        prelude.write("#define LATER 4242\n")
    monkeypatch.setattr(cache, "_headers", lambda: b"as a new process would find them")
    assert "4242" in clang.run(bundle, "", tmp_path).assembly
