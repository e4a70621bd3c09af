"""Helper cells: cells with no kernel, whose functions, types and macros later cells can use.

Only clang knows what a cell needs and defines. So a cell is compiled alone first, which keeps one that is
complete in itself clear of the rest, and with the helper cells if that fails. Where two cells define one
name, clang's error says which they are, and the older one is left out.
"""

import re
from dataclasses import dataclass, field, replace

from hetero_lab import compiler
from hetero_lab.api.sources import language_of
from hetero_lab.core.diagnostics import CompileError, Diagnostic
from hetero_lab.core.languages import LANGUAGES
from hetero_lab.core.source import Language, Source

_INDEX = "helper-cells.h"
_CLASH = re.compile(r"redefin|conflicting types|differ only in|cannot overload|follows (non-)?static")
_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if.*", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    text: str
    first_line: int
    identity: str | None
    """The same each time that the cell is run. Some front ends give none."""
    lang: str | None
    backend: str | None
    defines: tuple[tuple[str, str], ...]
    folders: tuple[str, ...]

    def is_same_as(self, other: "Cell") -> bool:
        return self.identity == other.identity if self.identity else self.text == other.text


@dataclass(frozen=True)
class CellBuild:
    module: compiler.Module
    used: frozenset[str] = frozenset()
    """The helper cells that it includes."""
    displaced: frozenset[str] = frozenset()
    """Those that were left out because it defines one of their names again."""


@dataclass
class _Helper:
    cell: Cell
    languages: set[Language] = field(default_factory=set)
    """Those in which it compiles. None of them while it has an error."""


def _files(diagnostic: Diagnostic) -> list[str]:
    return [part.location.file for part in (diagnostic, *diagnostic.notes) if part.location]


def _redefined(build: CellBuild) -> set[str]:
    """The helpers whose macros the cell itself defines differently."""
    clashes = (_files(each) for each in build.module.diagnostics if _CLASH.search(each.message))
    return {file for files in clashes if files[:1] == [""] for file in files if file in build.used}


def _source(cell: Cell, language: Language, helpers: dict[str, Cell]) -> Source:
    if not helpers:
        return Source(cell.text, language, cell.defines, cell.folders, first_line=cell.first_line)
    cells = [*helpers.values(), cell]
    index = "".join(f'#include "{name}"\n' for name in helpers)
    # Blank lines give a helper the line numbers of its cell, and the #include takes the line of `%%kernel`.
    texts = [(name, "\n" * (helper.first_line - 1) + helper.text) for name, helper in helpers.items()]
    return Source(
        text=f'#include "{_INDEX}"\n{cell.text}',
        language=language,
        defines=tuple({name: value for each in cells for name, value in each.defines}.items()),
        include_dirs=tuple(dict.fromkeys(folder for each in reversed(cells) for folder in each.folders)),
        headers=((_INDEX, index), *texts),
        first_line=cell.first_line - 1,
    )


def _together(cell: Cell, language: Language, helpers: dict[str, Cell]) -> CellBuild:
    helpers, displaced = dict(helpers), set[str]()
    failure: CompileError | None = None
    while True:
        try:
            module = compiler.compile_source(_source(cell, language, helpers))
            return CellBuild(module, frozenset(helpers), frozenset(displaced))
        except CompileError as error:
            errors = [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"]
            clashes = (_files(each)[1:] for each in errors if _CLASH.search(each.message))
            culprits = {file for files in clashes for file in files if file in helpers}
            displaced |= culprits
            if not culprits:
                failure = failure or error
                # A helper that no longer compiles must not stop a cell that does not need it.
                culprits = {file for each in errors for file in _files(each)[:1] if file in helpers}
        if failure and not culprits:
            text = (
                "a helper cell was left out, because one of its names is defined again. Keep one definition"
            )
            raise CompileError([*failure.diagnostics, *[Diagnostic("note", text)] * bool(displaced)])
        helpers = {name: helper for name, helper in helpers.items() if name not in culprits}


class Helpers:
    def __init__(self) -> None:
        self._helpers: dict[str, _Helper] = {}

    def compile(self, cell: Cell, language: Language) -> CellBuild:
        helpers = self._visible(cell, language)
        tested = {word for line in _CONDITION.findall(cell.text) for word in re.findall(r"\w+", line)}
        # `#ifdef DEBUG` compiles without the helper that defines DEBUG, but means something else.
        if not any(tested.intersection(_MACRO.findall(helper.text)) for helper in helpers.values()):
            try:
                return CellBuild(compiler.compile_source(_source(cell, language, {})))
            except CompileError:
                if not helpers:
                    raise
        return _together(cell, language, helpers)

    def add(self, cell: Cell) -> tuple[set[str], bool]:
        """Gives the helpers whose meaning has changed, and whether the cell takes another one's place."""
        builds: dict[Language, CellBuild] = {}
        for language in [language_of(cell.text, cell.lang)] if cell.lang else LANGUAGES:
            try:
                builds[language] = _together(cell, language, self._visible(cell, language))
            except CompileError:
                continue
        displaced = set()
        for language, build in builds.items():
            # With no identity to go by, a cell that gives a macro a new value is taken for an edited one.
            for name in build.displaced | (set() if cell.identity else _redefined(build)):
                self._helpers[name].languages.discard(language)
                displaced.add(name)
        name = self._name_of(cell) or f"helper-cell-{len(self._helpers) + 1}.h"
        old, self._helpers[name] = self._helpers.get(name), _Helper(cell, set(builds))
        if displaced:  # it takes their place in the order, since later helpers may depend on them
            order = [key for key in self._helpers if key != name]
            order.insert(min(map(order.index, displaced)), name)
            self._helpers = {key: self._helpers[key] for key in order}
        macros = set(_MACRO.findall(cell.text))
        overridden = {key for key, it in self._helpers.items() if macros & set(_MACRO.findall(it.cell.text))}
        changed = set() if old == self._helpers[name] else {name, *displaced, *overridden}
        return changed, bool(displaced)

    def withdraw(self, identity: str | None) -> set[str]:
        """Take a cell out of use, because it failed or now holds a kernel. Gives its name, if any."""
        found = {name for name, it in self._helpers.items() if identity and it.cell.identity == identity}
        for name in found:
            self._helpers[name] = replace(self._helpers[name], languages=set())
        return found

    def _name_of(self, cell: Cell) -> str | None:
        return next((name for name, helper in self._helpers.items() if cell.is_same_as(helper.cell)), None)

    def _visible(self, cell: Cell, language: Language) -> dict[str, Cell]:
        visible = {}
        for name, helper in self._helpers.items():
            if cell.is_same_as(helper.cell):
                if not has_kernel_keyword(cell.text):
                    break  # a helper sees only those before it
            elif language in helper.languages:
                visible[name] = helper.cell
        return visible


def has_kernel_keyword(text: str) -> bool:
    return bool(re.search(r"\b(__kernel|__global__|kernel\s+(void|__attribute__)|nd_item)\b", text))
