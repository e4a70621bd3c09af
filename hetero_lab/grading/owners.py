"""Whose files are whose. Where that has to be guessed, two answers to one exercise are two students'."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from hetero_lab.core.errors import HeteroLabError
from hetero_lab.grading import handins, platforms
from hetero_lab.grading.handins import File, Student, Unreadable, Unused, original, split_name
from hetero_lab.grading.notebooks import key

_MOST_NESTED = 3
"""Archives of a class within each other."""
_DEEPEST = 20
_NOBODY = re.compile(
    r"answers?|code|host|kernels?|lab|main|notebook|solutions?|source|src|submission|untitled|work"
    r"|grades|index|licen[cs]e|makefile|cmakelists|notes|readme|report|roster",
    re.IGNORECASE,
)
"""A file's or folder's name that says nothing of whose it is."""
_MANY = re.compile(
    rf"(?:{platforms.WORK}|sec|section|tutorial|class|cohort|submissions|submitted|late"
    r"|morning|afternoon|evening|(?:mon|tues|wednes|thurs|fri)day)"
    r"(?:[-_ ]?\d{1,2}|[-_ ][a-z])?|sec(?:tion)?[a-z]",
    re.IGNORECASE,
)
"""A folder's name that says that it holds several students."""

_Entries = dict[str, list[File]]
"""The files of a folder or archive, by the name of the student that its top suggests."""


def _by(name: Callable[[File], str], files: Iterable[File]) -> _Entries:
    entries = defaultdict(list)
    for file in files:
        entries[name(file)].append(file)
    return entries


def _owner(file: File) -> str:
    return file.parts[0] if file.parts[1:] else file.stem


def _within(files: Iterable[File]) -> list[File]:
    return [replace(file, parts=file.parts[1:]) for file in files if file.parts[1:]]


class Owners:
    def __init__(
        self,
        exercises: Collection[str],
        answered: Callable[[Sequence[File]], set[str]],
        passed_over: Callable[[Unused], object],
        stack: ExitStack,
        encoding: str | None = None,
    ) -> None:
        """`answered` gives the exercises that some files answer. Archives stay open until `stack` closes."""
        self._exercises, self._answered, self._passed_over = exercises, answered, passed_over
        self._stack, self._encoding = stack, encoding
        self._students: dict[Student, list[File]] = defaultdict(list)
        self._places: dict[Path, _Entries] = defaultdict(lambda: defaultdict(list))
        """What neither Canvas nor Moodle has named, by the folder or archive that it lies in."""
        self._opened: set[Path] = set()
        """The places that were given whole."""
        self._mixed: set[Path] = set()
        """The places that also hold what a platform has named."""
        self._written: set[Path] = set()

    def gather(self, paths: Sequence[Path], written: Sequence[Path]) -> dict[Student, list[File]]:
        self._written = {Path(os.path.abspath(path)) for path in written}
        given = dict.fromkeys(Path(os.path.abspath(path)) for path in paths)
        for path in given:
            if not os.path.lexists(path):
                raise HeteroLabError(f"there is no file or folder {path}.")
        by_folder: dict[Path, list[Path]] = defaultdict(list)
        for path in given:
            if not given.keys() & set(path.parents):  # or it comes with its folder
                by_folder[path.parent].append(path)
        for folder, siblings in by_folder.items():
            self._take_given(folder, siblings)
        self._name_the_rest()
        return dict(sorted(self._students.items(), key=lambda item: (item[0].name.casefold(), item[0])))

    def _take_given(self, folder: Path, paths: Sequence[Path]) -> None:
        files, folders = [], {}
        for path in paths:
            # The teacher's own link to an archive is followed.
            itself = handins.on_disk(
                path.resolve() if path.suffix == ".zip" else path, path.name or str(path)
            )
            if path.is_dir():
                folders[itself.parts[0]] = path
                walked = handins.in_folder(path, self._passed_over)
                files += [replace(it, parts=itself.parts[:1] + it.parts) for it in walked]
            else:
                files.append(itself)
        for name, own in self._take_uploads([it for it in files if not self._is_ours(it)]).items():
            if name in folders:
                self._take_class(folders[name], _within(own), 0)
            elif own[0].kind == "zip" and (inside := self._members(own[0])):
                self._take_class(folder / own[0].stem, inside, 1)
            else:
                self._add(folder, own)

    def _is_ours(self, file: File) -> bool:
        path = Path(file.origin)
        page = path.parent in self._written and file.suffix == ".html" and not platforms.uploads([path.name])
        if ours := page or (path in self._written and file.suffix in (".csv", ".json")):
            self._passed_over(Unused(file.origin, "is where this command writes"))
        return ours

    def _members(self, file: File) -> list[File]:
        with suppress(Unreadable):  # its owner's row will say why
            return handins.members(file, self._stack, self._encoding, self._passed_over)
        return []

    def _take_uploads(self, files: Sequence[File]) -> _Entries:
        """Gives what is left, by its name at the top."""
        entries = _by(lambda it: it.parts[0], files)
        uploads = platforms.uploads(entries)
        if self._only_look_alike(uploads, entries):
            uploads = {}
        for name, upload in uploads.items():
            for file in entries.pop(name):
                first = (upload.file,) if upload.file else () if file.parts[1:] else (name,)
                self._students[upload.student].append(
                    replace(file, parts=first + file.parts[1:], late=upload.late)
                )
        return entries

    def _only_look_alike(self, uploads: dict[str, platforms.Upload], entries: _Entries) -> bool:
        """`gpu_2031_17_ann.cu` and `gpu_2031_18_bob.cu` are no Canvas archive of one student called gpu."""
        if len({it.student.name for it in uploads.values()}) != 1 or any(
            it.certain for it in uploads.values()
        ):
            return False
        # Canvas numbers a student's second file of one name.
        repeats = len({(it.student, it.file) for it in uploads.values()}) < len(uploads)
        by_student: dict[Student, _Entries] = defaultdict(lambda: defaultdict(list))
        for name, upload in uploads.items():
            stem = name if repeats else original(split_name(upload.file)[0])
            by_student[upload.student][stem] += entries[name]
        return any(map(self._is_class, by_student.values()))

    def _take_class(self, place: Path, files: Sequence[File], archives: int) -> None:
        """Each file or folder at its top is a student's, unless it holds students in turn."""
        self._opened.add(place)
        entries = self._take_uploads(files)
        if sum(map(len, entries.values())) < len(files):
            self._mixed.add(place)
        alone = len({file.parts[0] for file in files if not self._stray(file)}) == 1
        # Beside a folder of answers there may lie the task's PDF or a sheet of marks.
        tops = {
            it.parts[0] for it in files if not self._stray(it) and (it.parts[1:] or it.kind != "document")
        }
        sections = self._sections(entries)
        for name, own in entries.items():
            first = own[0]
            if self._stray(first):
                self._add(place, own)
            elif first.parts[1:] and (
                name in sections
                or self._holds_students(name, _within(own), alone, archives)
                or (
                    tops == {name}
                    and len(first.parts) <= _DEEPEST
                    and self._is_class(_by(_owner, _within(own)))
                )
            ):
                self._take_class(place / name, _within(own), archives)
            elif len(own) == 1 and self._packs_students(first, alone, archives):
                self._take_class(place / first.stem, self._members(first), archives + 1)
            else:
                self._add(place, own)

    def _sections(self, entries: _Entries) -> set[str]:
        """Folders such as `Gruppe 1` or a tutor's: most hold rival answers, under names that no other has.

        Students' drafts are no such thing: few students have them, or else their names repeat.
        """
        folders = {
            name: _by(_owner, [it for it in _within(own) if not self._stray(it)])
            for name, own in entries.items()
            if 1 < len(own[0].parts) <= _DEEPEST and not self._stray(own[0])
        }
        uses = Counter(original(name).casefold() for inside in folders.values() for name in inside)
        unique = [
            {name: files for name, files in inside.items() if uses[original(name).casefold()] == 1}
            for inside in folders.values()
        ]
        classes = sum(map(self._is_class, unique)) if unique[1:] else 0
        return set(folders) if classes > max(1, len(entries) / 2) else set()

    def _packs_students(self, file: File, alone: bool, archives: int) -> bool:
        if file.kind == "zip" and not file.parts[1:] and archives < _MOST_NESTED:
            with ExitStack() as stack, suppress(Unreadable):
                inside = handins.members(file, stack, self._encoding, lambda _: None)
                return self._holds_students(file.stem, inside, alone, archives + 1)
        return False

    def _holds_students(self, name: str, files: Sequence[File], alone: bool, archives: int) -> bool:
        files = [it for it in files if not self._stray(it) and len(it.parts) <= _DEEPEST]
        names = {_owner(file) for file in files}
        if self._holds_uploads(files):
            return True
        if all(map(self._anonymous, names)):
            return False
        if self._is_for_many(name) or (alone and len(names) > 1):
            return True
        # Under a chain of single folders there may be a class, or only one student's project.
        while alone and len({_owner(it) for it in files}) == 1 and all(it.parts[1:] for it in files):
            files = _within(files)
        if len(files) == 1:
            return alone and self._packs_students(files[0], alone, archives)
        return alone and (self._is_class(_by(_owner, files)) or self._holds_uploads(files))

    def _holds_uploads(self, files: Sequence[File]) -> bool:
        uploads = platforms.uploads(file.parts[0] for file in files).values()
        return any(it.certain for it in uploads) or len({it.student for it in uploads}) > 1

    def _add(self, place: Path, files: Sequence[File]) -> None:
        for file in files:
            if replace(file, parts=file.parts[:1]).hidden:
                self._passed_over(Unused(file.origin, "is hidden"))
            else:
                self._places[place][self._without_exercise(_owner(file))].append(file)

    def _without_exercise(self, name: str) -> str:
        """`ann_sum.cu` and `scan-ann.cu` are one student's."""
        if len(self._exercises) > 1 and key(name) not in self._exercises:
            for exercise in sorted(self._exercises, key=len, reverse=True):
                word = "[-_ ]".join(map(re.escape, exercise.split("-")))
                rest = re.sub(rf"^{word}[-_ .]+|[-_ .]+{word}$", "", name, count=1, flags=re.IGNORECASE)
                if rest != name and re.search(r"[^\W\d]|\d{3}", rest):
                    return rest
        return name

    def _anonymous(self, name: str) -> bool:
        return key(name) in self._exercises or bool(_NOBODY.fullmatch(name))

    def _is_for_many(self, name: str) -> bool:
        return key(name) in self._exercises or bool(_MANY.fullmatch(name))

    def _stray(self, file: File) -> bool:
        """It lies at the top, and can be neither an answer nor the mark of a student."""
        if file.parts[1:]:
            return replace(file, parts=file.parts[:1]).hidden
        return file.hidden or (file.kind in ("text", "document") and bool(_NOBODY.fullmatch(file.stem)))

    def _compete(self, groups: Iterable[Sequence[File]]) -> bool:
        """Whether two of them answer one exercise."""
        seen: set[str] = set()
        for answered in map(self._answered, groups):
            if seen & answered:
                return True
            seen |= answered
        return False

    def _is_class(self, entries: _Entries) -> bool:
        named = [files for name, files in entries.items() if not self._anonymous(name)]
        return len(named) > 1 and self._compete(named)

    def _among_students(self, classes: set[Path], shared: set[str]) -> set[Path]:
        """The places beside which most are plainly students' own, as in `handed-in/*`."""
        single = self._places.keys() - self._mixed - {it for place in self._places for it in place.parents}
        own = Counter(
            place.parent
            for place in single - classes
            for entries in [self._places[place]]
            if any(
                (name in shared or self._anonymous(name)) and self._answered(entries[name])
                for name in entries
            )
        )
        others = Counter(place.parent for place in classes | self._mixed if not self._is_for_many(place.name))
        return {
            place
            for place in single
            if own[place.parent] > max(1, others[place.parent]) and not self._is_for_many(place.name)
        }

    def _name_the_rest(self) -> None:
        """A name that is nobody's, or is in several places, gives way to the name of its place."""
        places = self._places
        where = defaultdict(list)
        for place, entries in places.items():
            for name in entries:
                where[name].append(place)
        classes = {it for it in places if self._is_for_many(it.name) or self._is_class(places[it])}
        # In lab1/ and lab2/, ann is one student. In two sections that did the same lab, there are two.
        shared = {
            name
            for name, among in where.items()
            if among[1:] and (not classes >= set(among) or self._compete(places[it][name] for it in among))
        }
        among_students = self._among_students(classes, shared)
        # A broken archive beside the students' own must not put its folder's name before theirs.
        holders = {place.parent for place in among_students}
        levels = zip(*(place.parent.parts for place in places if place not in holders), strict=False)
        depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
        for place, entries in places.items():
            label = "/".join(place.parts[depth:]) or str(place)
            personal = (
                place not in classes
                and (len(places) > 1 or place in self._opened)
                and (place in among_students or all(it in shared or self._anonymous(it) for it in entries))
            )
            for name, files in entries.items():
                if personal or key(name) in self._exercises:
                    owner = label
                elif all(map(self._stray, files)) and place in self._opened and not self._answered(files):
                    for file in files:
                        self._passed_over(Unused(file.origin, "holds no answer, and has no student's name"))
                    continue
                elif name in shared or place in among_students:
                    owner = f"{label}/{name}" if place in classes else label
                else:
                    owner = name
                self._students[Student(owner)] += files
