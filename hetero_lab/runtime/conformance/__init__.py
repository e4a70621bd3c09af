"""The checks that every backend must pass."""

from hetero_lab.core.errors import LaunchError
from hetero_lab.core.languages import LANGUAGES
from hetero_lab.runtime import registry
from hetero_lab.runtime.conformance.checks import CHECKS
from hetero_lab.runtime.conformance.trial import BackendTrial


def check_backend(backend: registry.Choice) -> dict[str, str]:
    """Run the conformance suite on a backend or its name. Raises an AssertionError that lists every failure.

    Gives "passed" for each check, by a name such as "opencl: printf". A backend may refuse an optional
    feature with a LaunchError, which gives "declined: " and its message, but it may not get it wrong.
    """
    opened = registry.resolve(backend)
    if not opened.languages or set(opened.languages) - set(LANGUAGES):
        raise AssertionError(f"languages must name some of {tuple(LANGUAGES)}, not {opened.languages!r}")
    outcomes, failures = {}, []
    for language in opened.languages:
        for check in (each for each in CHECKS if language in each.languages):
            name = f"{language}: {check.name}"
            try:
                check.run(BackendTrial(opened, language))
                outcomes[name] = "passed"
            except Exception as error:
                if check.optional and isinstance(error, LaunchError):
                    outcomes[name] = f"declined: {error}"
                else:
                    kind = "" if isinstance(error, AssertionError) else f"{type(error).__name__}: "
                    failures.append(f"{name}: {kind}{error}")
    if failures:
        heading = f"{opened.name} fails {len(failures)} of {len(failures) + len(outcomes)} checks"
        raise AssertionError("\n  ".join([heading, *failures]))
    return outcomes
