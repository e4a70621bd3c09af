"""The folder where a student's progress and class are remembered."""

import os
from pathlib import Path

import platformdirs

from hetero_lab.core.files import write_file
from hetero_lab.grading.stored import Stored


def user_folder() -> Path:
    return Path(os.environ.get("HETERO_LAB_DATA") or platformdirs.user_data_dir("hetero-lab", False))


def save(path: Path, record: Stored) -> None:
    """Whole or not at all, and readable only by its owner."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, record.model_dump_json(), 0o600)
