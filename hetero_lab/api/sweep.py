"""One launch for each of several values, as a chart."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hetero_lab import compiler
from hetero_lab.api.compare import job_of
from hetero_lab.api.device_array import fetched
from hetero_lab.api.kernel import Kernel, unbracketed
from hetero_lab.api.program import Program, Template
from hetero_lab.api.run import KernelError, Run, headline
from hetero_lab.api.sources import checked_defines
from hetero_lab.core.errors import HeteroLabError, LaunchError
from hetero_lab.core.inside import inside
from hetero_lab.core.result import errors_in
from hetero_lab.runtime.launching import execute
from hetero_lab.runtime.options import OPTION_NAMES
from hetero_lab.views.launches.job import Job

if TYPE_CHECKING:
    from hetero_lab.views.launches.sweep import Sweep


def sweep(
    kernel: Kernel | Callable[..., Run],
    /,
    *arguments: Any,
    over: str,
    values: Iterable[Any],
    metric: str | None = None,
    **keywords: Any,
) -> "Sweep":
    """A chart of one launch for each of `values`. No array changes.

    `over` names a macro, a parameter, or a launch keyword such as "local_size". The arguments and keywords
    are those of a launch, and any of them may be a function of the value:

        sweep(kernel, x, y, over="TILE", values=[8, 16], global_size=(n, n), local_size=lambda t: (t, t))

    In place of a kernel, give a function from the value to a Run. `metric` is "seconds" or a counter's name.
    """
    from hetero_lab.views.launches.sweep import Sweep

    if not isinstance(over, str):
        raise LaunchError(f'over= takes one name, such as over="TILE", not {over!r}.')
    kernel, keywords = unbracketed(kernel, keywords)
    if isinstance(kernel, Kernel):
        launch = _launcher(kernel, arguments, over, keywords)
    elif isinstance(kernel, Template):
        raise LaunchError(
            f"sweep a template through a function: lambda size: {inside(kernel).key}[size](...)."
        )
    elif callable(kernel) and not arguments and not keywords:
        launch = kernel
    else:
        raise LaunchError(
            "sweep takes a kernel with its arguments, or else only a function that gives a Run."
        )
    if not np.iterable(values) or isinstance(values, str) or not (values := list(values)):
        raise LaunchError("sweep needs a list of values, such as values=[32, 64, 128].")

    points: list[tuple[object, Job | str]] = []
    errors = []
    for value in values:
        try:
            run = launch(value)
        except HeteroLabError as error:
            errors.append(error)
            points.append((value, headline(error.run) if isinstance(error, KernelError) else str(error)))
        else:
            points.append((value, job_of(run, "the function of a sweep must give a Run")))
    if len(errors) == len(points):
        raise errors[0]
    return Sweep(over, points, metric)


def _launcher(
    kernel: Kernel, arguments: tuple[Any, ...], over: str, keywords: dict[str, Any]
) -> Callable[[Any], Run]:
    inside(kernel).refuse_if_retired()
    names = [parameter.name for parameter in inside(kernel).compiled.signature.parameters]
    is_keyword = over not in names and over in (*OPTION_NAMES, "backend")
    is_macro = over not in names and not is_keyword
    if is_macro and not _has_macro(kernel, over):
        raise LaunchError(
            f"{inside(kernel).key} has no macro or parameter {over!r}. "
            f'Sweep over a macro that it uses, one of {", ".join(names)}, or a keyword such as "local_size".'
        )
    raise_on_error = keywords.pop("raise_on_error", True)

    def launch(value: Any) -> Run:
        given = [argument(value) if callable(argument) else argument for argument in arguments]
        options = {name: option(value) if callable(option) else option for name, option in keywords.items()}
        if is_keyword and not callable(keywords.get(over)):
            options[over] = value
        elif over in names:
            at = names.index(over)
            if len(given) == len(names) - 1:
                given.insert(at, value)
            elif at < len(given) and not callable(arguments[at]):
                given[at] = value
        variant = _redefined(kernel, over, value) if is_macro else kernel
        record = execute(
            fetched(inside(variant).prepare(given, options, others=("metric", "raise_on_error")))
        )
        if raise_on_error and errors_in(record.result):
            raise KernelError(Run([record]))
        return Run([record])

    return launch


def _has_macro(kernel: Kernel, name: str) -> bool:
    """Whether the source uses the name, and as a macro: it is defined, or a directive tests it."""
    listing, word = inside(kernel).compiled.listing, rf"\b{re.escape(name)}\b"
    texts = [listing.source.text, *dict(listing.included).values()]
    directive = "" if name in dict(listing.source.defines) else r"#[ \t]*(define[ \t]+|(el)?if.*)"
    return name.isidentifier() and any(re.search(directive + word, text) for text in texts)


def _redefined(kernel: Kernel, macro: str, value: object) -> Kernel:
    """The kernel compiled with another value of a macro, whether -D gave it or a #define."""
    program, source = inside(kernel).compilation, inside(kernel).compiled.source
    [(_, spelled)] = checked_defines({macro: value})
    own = re.compile(
        rf"^([ \t]*#[ \t]*define[ \t]+{re.escape(macro)})(?![\w(])(?:(?!//|/\*).)*", re.MULTILINE
    )

    def edit(text: str) -> str:
        return own.sub(lambda match: f"{match[1]} {spelled} ", text)

    for name, text in inside(kernel).compiled.listing.included:
        guarded = re.search(rf"#\s*if.*\b{re.escape(macro)}\b", text)
        if name not in dict(source.headers) and own.search(text) and not guarded:
            raise LaunchError(
                f"{name} defines {macro} itself. Put #ifndef {macro} and #endif around that line."
            )
    source = replace(
        source,
        text=edit(source.text),
        headers=tuple((name, edit(text)) for name, text in source.headers),
        defines=tuple({**dict(source.defines), macro: spelled}.items()),
    )
    variant = Program(compiler.compile_source(source), program.backend)
    for name, array in program.variables_of(inside(kernel).compiled).items():
        # A pointer that is still its initialiser's leads to the variant's own variables.
        initial = program.statics.holds_pointers(name) and program.statics.is_initial(name)
        if not initial and name in variant.variables and variant.variables[name].shape == array.shape:
            variant.variables[name][...] = array
    result: Kernel = variant[inside(kernel).key]
    return result
