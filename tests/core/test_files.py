import errno
import os
import stat

import pytest

from hetero_lab.core.files import replacing, write_file


def test_a_full_disk_leaves_the_old_file_and_names_it(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "grades.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*grades\.csv"):
        write_file(path, "new")
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("grades.csv", "old")]


def test_an_interrupt_leaves_nothing(tmp_path):
    def write():
        with replacing(tmp_path / "a") as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert not list(tmp_path.iterdir())


def test_a_missing_folder_is_reported_under_the_name_that_was_given(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"a\.csv"):
        write_file(tmp_path / "none" / "a.csv", "")


def test_permissions_and_links_stay(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    write_file(real, "old", 0o600)
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    real.chmod(0o640)
    link.symlink_to(real)
    write_file(link, "né\r\n")
    assert link.is_symlink()
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (b"n\xc3\xa9\r\n", 0o640)


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_file(pipe, b"through")
    assert os.read(reader, 99) == b"through"
    os.close(reader)
