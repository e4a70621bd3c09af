"""What the `%%kernel` cells of a notebook have defined, kept true as they are edited and run again."""

import copy
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from hetero_lab.api import output
from hetero_lab.api.definitions import Definition
from hetero_lab.api.kernel import Kernel, Member, python_name
from hetero_lab.api.program import Program, plain_name
from hetero_lab.api.sources import language_of
from hetero_lab.core.diagnostics import CompileError, Diagnostic
from hetero_lab.core.inside import inside
from hetero_lab.core.languages import LANGUAGES, TITLES
from hetero_lab.notebook import shadows
from hetero_lab.notebook.helpers import Cell, CellBuild, Helpers, has_kernel_keyword

_FAILED = "the last attempt to compile it failed. Mend its %%kernel cell and run that again."
_HELPER_FAILED = "a helper cell that it uses has an error. Mend that cell and run it again."
_HELPER_CHANGED = "it does not compile since a helper cell changed. Run its %%kernel cell to see why."
_GONE = "its cell no longer holds a kernel. A kernel starts with __kernel or __global__."


@dataclass
class _Defined:
    cell: Cell
    program: Program
    names: dict[str, Any]
    helpers: frozenset[str]
    failed: bool = False


class _Overloads(Member):
    """Kernels that share a name in C++, and so must share one in Python."""

    def __getitem__(self, key: str) -> Any:
        self._inside.refuse_if_retired()
        return self._program[key if isinstance(key, str) else self._inside.key]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self[self._inside.key](*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<several kernels called {self._inside.key}>"


def _names(program: Program) -> dict[str, Any]:
    counts = Counter(plain_name(key) for key in program)
    return {
        python_name(name): program[key]
        if counts[name] == 1
        else _Overloads(program, Definition(inside(program), name))
        for key in program
        for name in [plain_name(key)]
    }


def _announce(program: Program) -> None:
    title = TITLES[inside(program).module.source.language]
    for name, member in _names(program).items():
        if isinstance(member, Kernel):
            renamed = "" if name == inside(member).key else f", in Python {name}"
            print(f"{title} kernel {inside(member).compiled.signature}{renamed}")
        elif isinstance(member, _Overloads):
            keys = (key for key in program if plain_name(key) == inside(member).key)
            print(f"{title} kernels", " and ".join(f'{name}["{key}"]' for key in keys))
        else:
            examples = f"{name}[256] or {name}[np.float32]"
            print(f"{title} kernel template {name}: give its arguments in brackets, as in {examples}")


class Workspace:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._helpers = Helpers()
        self._definitions: list[_Defined] = []

    def run(self, cell: Cell) -> None:
        build = self._compile(cell)
        module = build.module
        is_helper = not module.kernels and not module.templates
        output.sink.compiled(
            diagnostic
            for diagnostic in module.diagnostics
            # A helper's warnings were shown with its own cell, and it is no fault of one to have no kernel.
            if not (diagnostic.location and diagnostic.location.file in build.used)
            and not (is_helper and diagnostic.severity == "note")
        )
        if is_helper:
            self._retire(cell.identity, "", _GONE)
            changed, replaces = self._helpers.add(cell)
            print("Helper cell: it has no kernel. Later cells can use what it defines.")
            if replaces:
                print("It replaces an earlier helper cell that defined one of the same names.")
        else:
            changed = self._helpers.withdraw(cell.identity)
            self.define(cell, build)
        self._refresh(changed)

    @contextmanager
    def retiring_on_failure(self, identity: str | None, text: str) -> Iterator[None]:
        """Whatever stops a cell, nobody may go on to run the code that it was meant to replace."""
        try:
            yield
        except BaseException:
            self._retire(identity, text, _FAILED)
            withdrawn = self._helpers.withdraw(identity)
            for definition in self._definitions:
                if definition.helpers & withdrawn and not definition.failed:
                    inside(definition.program).retired = _HELPER_FAILED
            raise

    def _compile(self, cell: Cell) -> CellBuild:
        language = language_of(cell.text, cell.lang)
        try:
            return self._helpers.compile(cell, language)
        except CompileError as error:
            if cell.lang is None and not has_kernel_keyword(cell.text):
                # A helper cell need not have a keyword that shows its language.
                for other in set(LANGUAGES) - {language}:
                    with suppress(CompileError):
                        return self._helpers.compile(cell, other)
            raise CompileError([*error.diagnostics, *self._hints(cell, error)]) from None

    def _hints(self, cell: Cell, error: CompileError) -> Iterator[Diagnostic]:
        unknown = (
            re.search(r"(?:undeclared|unknown type).*?'(\w+)'", it.message) for it in error.diagnostics
        )
        for name in dict.fromkeys(match[1] for match in unknown if match):
            defines_it = re.compile(
                rf"^(#\s*define\s+{name}\b|[^\s#/][^(\n]*\b{name}\s*[({{=;\[])", re.MULTILINE
            )
            if any(
                defines_it.search(it.cell.text) for it in self._definitions if not cell.is_same_as(it.cell)
            ):
                yield Diagnostic(
                    "note",
                    f"{name} is in a cell that has a kernel, and such a cell keeps its names to itself. "
                    f"To share {name}, move it to a %%kernel cell with no kernel in it",
                )

    def define(self, cell: Cell, build: CellBuild) -> None:
        program = Program(build.module, cell.backend, cell.text)
        names = _names(program)
        _announce(program)
        for name, member in names.items():
            if hidden := shadows.hidden_by(name, self._namespace):
                output.sink.compiled([Diagnostic("warning", str(hidden))])
            shadows.bind(name, member, self._namespace)
        kept = []
        for old in self._definitions:
            if cell.is_same_as(old.cell) or not self._bound(old):
                # Whoever saved it under another name did so to keep this version.
                inside(old.program).retired = ""
            else:
                kept.append(old)
        self._definitions = [*kept, _Defined(cell, program, names, build.used)]

    def _bound(self, definition: _Defined) -> list[str]:
        """Its names that have not been given to something else since."""
        bound = ((name, self._namespace.get(name)) for name in definition.names)
        return [name for name, it in bound if isinstance(it, Member) and it.program is definition.program]

    def _retire(self, identity: str | None, text: str, reason: str) -> None:
        for definition in self._definitions:
            if identity and definition.cell.identity == identity:
                inside(definition.program).retired, definition.failed = reason, True
                continue
            # Another cell's kernel is stale only under a name that this cell was to take over.
            for name in self._bound(definition):
                declared = plain_name(inside(definition.names[name]).key)
                if re.search(rf"(\bvoid|\)|__kernel|__global__)\s+{re.escape(declared)}\s*\(", text):
                    self._namespace[name] = stale = copy.copy(self._namespace[name])
                    inside(stale).retired = reason
                    if not identity:  # so it may well be the same cell
                        inside(definition.program).retired, definition.failed = reason, True

    def _refresh(self, changed: set[str]) -> None:
        """As in Python, a changed helper takes effect in the kernels that use it."""
        for definition in self._definitions:
            bound = [name for name in self._bound(definition) if not inside(self._namespace[name]).retired]
            if not definition.helpers & changed or definition.failed or not bound:
                continue
            cell = definition.cell
            try:
                build = self._helpers.compile(cell, inside(definition.program).module.source.language)
            except CompileError:
                inside(definition.program).retired = _HELPER_CHANGED
                print(f"No longer compiles: {', '.join(bound)}. Run its cell to see why.")
                continue
            inside(definition.program).retired = ""
            definition.program = Program(build.module, cell.backend, cell.text)
            definition.names, definition.helpers = _names(definition.program), build.used
            for name in definition.names.keys() & bound:
                shadows.bind(name, definition.names[name], self._namespace)
            print(f"Compiled again with it: {', '.join(bound)}.")
