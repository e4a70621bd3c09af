"""The files that put a class on Zero to JupyterHub."""

import re
from pathlib import Path

from hetero_lab.classroom.folder import ClassError, Folder, filled
from hetero_lab.classroom.gradebook import Gradebook
from hetero_lab.classroom.hub import ROLES
from hetero_lab.core.files import write_file

FILES = ("Dockerfile", "values.yaml", "classroom.yaml")


def write_recipe(folder: Folder, book: Gradebook, target: Path, image: str) -> None:
    if not (parts := re.fullmatch(r"([a-z0-9][a-z0-9._:/-]*):(\w[\w.-]*)", image, re.ASCII)):
        raise ClassError(f"{image!r} is not an image with a tag, such as registry.example.edu/hetero-lab:1.")
    if taken := [name for name in FILES if (target / name).exists()]:
        raise ClassError(f"{target} already has {taken[0]}, which you may have edited. Name another folder.")
    values = {"settings": folder.settings, "image": image, "repository": parts[1], "tag": parts[2]}
    logins = [person.login for person in book.people() if person.active]
    target.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        write_file(target / name, filled(name, logins=logins, roles=ROLES, **values))
