import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    os.environ["HETERO_LAB_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["HETERO_LAB_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder. No one code page has all of its name."""
    (path := tmp_path / "Mój kurs 课程").mkdir()
    monkeypatch.chdir(path)
    return path
