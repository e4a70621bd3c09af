"""What is public changes only on purpose: names, signatures, magics, commands and the device file."""

import dataclasses
import tomllib
from pathlib import Path

import numpy as np
import pytest

import hetero_lab as hl
from hetero_lab.devices.lookup import FORMAT
from tests.interface import listing

DEVICE_FILE = Path(__file__).with_name("device-format-1.toml")
"""As a teacher has it. It must never be edited to suit the code."""


def test_the_interface_is_as_listed():
    if found := listing.differences(listing.FILE.read_text(encoding="utf-8"), listing.text()):
        advice = (
            "A removal or change that breaks a program needs a gain, and an upgrade step in CHANGELOG.md.\n"
            "What users need not see belongs in the class's `_inside`.\n"
            "If all this is meant, run `python -m tests.interface.listing`."
        )
        pytest.fail("\n".join(["The public interface is not as in interface.txt.", *found, advice]), False)


def test_a_change_to_the_code_is_reported_by_name(monkeypatch):
    def wait(self, timeout) -> None: ...

    before = listing.text()
    monkeypatch.delattr(hl.Run, "simulate")
    monkeypatch.setattr(hl.Queue, "wait", wait)
    monkeypatch.setattr(hl.Queue, "finish", wait, raising=False)
    assert listing.differences(before, listing.text()) == [
        "removed: Run.simulate () -> Run",
        "changed: Queue.wait\n    was: () -> None\n    now: (timeout) -> None",
        "added: Queue.finish (timeout) -> None",
    ]


def test_a_device_file_of_format_1_opens_whole():
    device, written = hl.device(DEVICE_FILE), tomllib.loads(DEVICE_FILE.read_text(encoding="utf-8"))
    assert written.pop("format") == 1
    written["max_local_size"] = tuple(written["max_local_size"])
    read = dataclasses.asdict(device)
    for key, value in written.items():
        assert ({name: read[key][name] for name in value} if isinstance(value, dict) else read[key]) == value

    fill = hl.compile("kernel void fill(global int* x) { x[get_global_id(0)] = 1; }")["fill"]
    counters = fill(np.zeros(64, np.int32), global_size=64, backend=device).counters
    assert (counters.global_store_requests, counters.global_store_sectors) == (64 // 16, 256 // 64)


def test_a_device_file_of_a_newer_format_is_refused_as_such(tmp_path):
    newer = f"format = {FORMAT + 1}\ntensor_cores = 4"
    path = tmp_path / "newer.toml"
    path.write_text(DEVICE_FILE.read_text(encoding="utf-8").replace("format = 1", newer), encoding="utf-8")
    with pytest.raises(hl.LaunchError, match=f"has format {FORMAT + 1}, which takes a newer hetero-lab"):
        hl.device(path)
