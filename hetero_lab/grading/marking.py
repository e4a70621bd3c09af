"""From an answer to its Report. This runs in the grader's worker."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from hetero_lab.core.diagnostics import CompileError, Diagnostic
from hetero_lab.core.findings import Finding
from hetero_lab.core.inside import inside
from hetero_lab.core.languages import words
from hetero_lab.core.launch import CostsWanted
from hetero_lab.grading import schedules, tiers
from hetero_lab.grading.answer import Answer, CompiledAnswer, Rejected, build
from hetero_lab.grading.blame import blame
from hetero_lab.grading.launches import Trial, run_case
from hetero_lab.grading.outputs import mismatch
from hetero_lab.grading.paper import Paper, elements
from hetero_lab.grading.report import Check, Fault, Picture, Report

MAX_SHOWN = 4000
"""Characters of one message, or of what a case printed."""
_MAX_FINDINGS = 5
_AS_WRITTEN = "This exercise counts the source as written, with what the compiler would remove or merge."


def _cut(text: str) -> str:
    text = text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}\n[The rest is not shown.]"
    return text.encode(errors="replace").decode()


def checklist(paper: Paper) -> list[Check]:
    """Every check, as not yet run: compiling, then each case, then each tier."""
    rows = [("compile", "Compiles", None)]
    public = sum(not case.hidden for case in paper.cases)
    for number, case in enumerate(paper.cases, 1):
        if case.hidden:
            title = f"Hidden case {number - public}" + f": {case.title}" * bool(case.title)
            rows.append((f"hidden-{number - public}", title, None))
        else:
            sizes = ", ".join(f"{name} = {size}" for name, size in case.sizes.items())
            rows.append(
                (f"case-{number}", ": ".join(filter(None, (case.title, sizes))) or f"Case {number}", None)
            )
    tiers = [(f"tier-{number}", tier.title, tier.points) for number, tier in enumerate(paper.rules.tier, 1)]
    return [
        Check(id=key, title=title, status="skipped", points=points) for key, title, points in rows + tiers
    ]


def _passed(check: Check, **details: object) -> Check:
    return check.model_copy(update={"status": "passed", **details})


def _failed(check: Check, reason: str, message: str = "", **details: object) -> Check:
    return check.model_copy(
        update={"status": "failed", "reason": reason, "message": _cut(message), **details}
    )


def _compiler_faults(diagnostics: Iterable[Diagnostic]) -> tuple[Fault, ...]:
    return tuple(
        Fault(
            kind="compile",
            severity="error" if it.severity == "error" else "warning",
            line=it.line,
            message=_cut(str(it)),
        )
        for it in sorted(diagnostics, key=lambda it: it.severity != "error")
    )[:_MAX_FINDINGS]


@dataclass(frozen=True)
class _LastWrite:
    """Who last stored an output's element."""

    text: str
    launch: int
    group: int = 0
    overwrote: bool = False
    """Whether the launch replaced the element before anyone had read it."""


def _last_writer(trial: Trial, name: str, element: int | None) -> _LastWrite:
    if name not in trial.written:
        return _LastWrite(f"Nothing stores to {name}.", max(len(trial.records) - 1, 0))
    launch, region = trial.written[name]
    record, size = trial.records[launch], elements(trial.values[name]).itemsize
    profile = inside(record.result).profile
    if element is None or profile is None:
        return _LastWrite("", launch)
    touches, _ = record.inspect().replay.touches(region, element * size, size)
    sites, said = profile.sites, words(record.signature.language)
    stores = [touch for touch in touches if sites[touch["site"]].kind != "load"]
    if not stores:
        return _LastWrite(f"No {said.item} stores to it{' in the last launch' * (launch > 0)}.", launch)
    group, item, site = (int(stores[-1][key]) for key in ("group", "item", "site"))
    geometry = record.geometry
    item_id, group_id = (
        geometry.as_written(ids) if geometry.dimensions > 1 else ids[0]
        for ids in (geometry.local_id(item), geometry.group_id(group))
    )
    who = f"{said.item} {item_id} of {said.group} {group_id}"
    overwrote = sites[touches[0]["site"]].kind == "store"
    return _LastWrite(
        f"The last store to it is by {who}, on {sites[site].location}.", launch, group, overwrote
    )


def _findings(trial: Trial, forbidden: Sequence[str]) -> tuple[list[Finding], bool]:
    """Errors first. If there is none, forbidden warnings become errors, and the flag says so."""
    found = [it for record in trial.records for it in record.result.findings or ()]
    raised = all(it.severity != "error" for it in found) and any(it.kind in forbidden for it in found)
    if raised:
        found = [replace(it, severity="error") if it.kind in forbidden else it for it in found]
    distinct = {(it.heading, it.severity): it for it in found}
    return sorted(distinct.values(), key=lambda it: it.severity != "error")[:_MAX_FINDINGS], raised


def _judged(check: Check, paper: Paper, index: int, trial: Trial) -> Check:
    case, last = paper.cases[index], max(len(trial.records) - 1, 0)
    findings, raised = _findings(trial, paper.rules.forbid_warnings)
    details: dict[str, object] = {
        "findings": tuple(
            Fault(kind=it.kind, severity=it.severity, line=it.line, message=_cut(it.message))
            for it in findings
        ),
        "stdout": _cut("".join(record.result.stdout for record in trial.records)),
    }
    if findings and findings[0].severity == "error":
        why = f"A case may take {paper.rules.max_steps:,} steps." * (findings[0].kind == "step-limit")
        if raised:
            why = f"Elsewhere this is only a warning, but this exercise allows no {findings[0].kind} at all."
        picture = Picture(case=index, launch=last, schedule=inside(findings[0]).schedule)
        return _failed(check, findings[0].kind, why, picture=picture, **details)
    for name, (launch, _) in trial.written.items():
        if name in case.values and name not in case.expected:
            message = f"The answer writes to {name}, which is an input. Leave it as it is."
            picture = Picture(case=index, launch=launch, view="work_items")
            return _failed(check, "input-changed", message, picture=picture, **details)
    for name, expected in case.expected.items():
        got, before = elements(trial.values[name]), elements(case.values[name])
        if wrong := mismatch(name, got, before, expected, paper.rules.outputs[name].any_order):
            writer = _LastWrite("", last) if case.hidden else _last_writer(trial, name, wrong.element)
            picture = Picture(case=index, launch=writer.launch, group=writer.group, view="work_items")
            message = f"{wrong.if_stored if writer.overwrote else wrong.text} {writer.text}".strip()
            return _failed(check, "mismatch", message, picture=picture if trial.records else None, **details)
    return _passed(check, **details)


def _under_contention(
    row: Check, paper: Paper, index: int, built: CompiledAnswer, bound: int | None
) -> Check | None:
    """The failure of a case that passed its ordinary run, if another schedule gives one."""
    for seed, trial in schedules.contended(paper, index, built, bound):
        if (check := _judged(row, paper, index, trial)).status == "failed":
            said = words(built.module.source.language)
            why = (
                f"This case passes in the usual order, and fails when the {said.warp}s reach their atomic or "
                "volatile accesses in another, as can happen on any GPU. The picture replays that order. "
                f'A launch gets it with schedule="contended", seed={seed}.'
            )
            picture = check.picture and check.picture.model_copy(update={"schedule": seed})
            return _failed(check, check.reason, f"{check.message}\n{why}".strip(), picture=picture)
    return None


def _batch(
    paper: Paper, built: CompiledAnswer, rows: Sequence[Check], hidden: bool, trials: dict[int, Trial]
) -> list[Check]:
    """The public cases or the hidden ones. Other schedules come last, so that a plain fault is told first."""
    checks: dict[int, Check] = {}
    bounds: dict[int, int | None] = {}
    for index, case in enumerate(paper.cases):
        if case.hidden != hidden:
            continue
        try:
            trial = run_case(paper, case, built, costs=tiers.costs_read(paper.rules, case))
            checks[index], bounds[index] = (
                _judged(rows[index], paper, index, trial),
                schedules.bound(paper, trial),
            )
            if case.measured:
                trials[index] = trial
        except Rejected as rejected:
            checks[index] = _failed(rows[index], rejected.reason, str(rejected))
        if checks[index].reason in ("step-limit", "signature", "limit") and not hidden:
            break  # the other cases would only take as long to say the same
    if all(check.status == "passed" for check in checks.values()):
        for index in checks:
            checks[index] = (
                _under_contention(rows[index], paper, index, built, bounds[index]) or checks[index]
            )
    return list(checks.values())


def _cases(
    paper: Paper, built: CompiledAnswer, rows: Sequence[Check], trials: dict[int, Trial]
) -> Iterator[Check]:
    """Adds the measured cases' trials to `trials`."""
    yield from (public := _batch(paper, built, rows, False, trials))
    if all(check.status == "passed" for check in public):
        for row, check in zip(rows[len(public) :], _batch(paper, built, rows, True, trials), strict=True):
            # A hidden case's row is built afresh, so that nothing of its run can ride along.
            yield _passed(row) if check.status == "passed" else _failed(row, "hidden")


def _tier(row: Check, paper: Paper, number: int, trials: dict[int, Trial]) -> Check:
    tier, shown = paper.rules.tier[number], ""
    for index, trial in trials.items():
        case = paper.cases[index]
        readings = tiers.read(tier, trial)
        missed = [reading for reading in readings if not reading.met]
        if case.hidden:
            if missed:
                return _failed(row, "budget", "The public cases are within budget, but a hidden one is not.")
        elif missed:
            blames = [blame(trial, reading.culprit, bool(paper.harnesses)) for reading in missed]
            lines = (line for it, why in zip(missed, blames, strict=True) for line in (it.text, why.text))
            first = blames[0]
            picture = Picture(
                case=index,
                launch=first.launch,
                group=first.group,
                view=tier.view or first.view,
                line=first.line,
                site=first.site,
            )
            message = "\n".join(
                dict.fromkeys(filter(None, (*lines, _AS_WRITTEN * paper.rules.counts_the_source)))
            )
            return _failed(row, "budget", message, picture=picture if trial.records else None)
        else:
            shown = shown or "\n".join(reading.text for reading in readings)
    return _passed(row, message=shown)


def mark(paper: Paper, answer: Answer) -> Report:
    rows = checklist(paper)
    try:
        built = build(paper, answer)
    except CompileError as error:
        first = _failed(rows[0], "compile", findings=_compiler_faults(error.diagnostics))
        return report_of(paper, answer, [first])
    except Rejected as rejected:
        return refusal(paper, answer, rejected.reason, str(rejected))
    warnings = _compiler_faults(it for it in built.module.diagnostics if it.severity == "warning")
    trials: dict[int, Trial] = {}
    done = [
        _passed(rows[0], findings=warnings),
        *_cases(paper, built, rows[1 : 1 + len(paper.cases)], trials),
    ]
    for number, row in enumerate(rows[1 + len(paper.cases) :]):
        if any(check.status != "passed" for check in done):
            break
        done.append(_tier(row, paper, number, trials))
    return report_of(paper, answer, done, built.module.source.language)


def screen(
    paper: Paper, built: CompiledAnswer, limits: Sequence[int]
) -> Literal["wrong", "slow", "full marks"]:
    """As `mark` would grade it, but quickly: with a limit of steps for each case, and no word on why."""
    unseen = replace(paper, cases=tuple(replace(case, hidden=True) for case in paper.cases))
    row, trials = checklist(paper)[0], {}

    def run(paper: Paper, index: int, costs: CostsWanted) -> Trial:
        return run_case(paper, paper.cases[index], built, costs=costs, explores=False)

    try:
        for index in sorted(range(len(limits)), key=limits.__getitem__):
            rules = paper.rules.model_copy(update={"max_steps": min(limits[index], paper.rules.max_steps)})
            trials[index] = run(replace(paper, rules=rules), index, "none")
            if _judged(row, unseen, index, trials[index]).status == "failed":
                return "wrong"
        # Most mutants are wrong, and so are never optimised.
        wanted = {
            it: tiers.costs_read(paper.rules, paper.cases[it]) for it in trials if paper.cases[it].measured
        }
        measured = {
            it: trials[it] if costs == "none" else run(paper, it, costs) for it, costs in wanted.items()
        }
        if any(
            _tier(row, unseen, tier, measured).status == "failed" for tier in range(len(paper.rules.tier))
        ):
            return "slow"
        for index, trial in trials.items():
            if _under_contention(row, unseen, index, built, schedules.bound(paper, trial)):
                return "wrong"
    except Rejected:
        return "wrong"
    return "full marks"


def refusal(paper: Paper, answer: Answer, reason: str, message: str) -> Report:
    """The grade of an answer that could not be put to any case."""
    return report_of(
        paper,
        answer,
        [_failed(checklist(paper)[0].model_copy(update={"title": "Can be run"}), reason, message)],
    )


def report_of(paper: Paper, answer: Answer, done: Sequence[Check], language: str | None = None) -> Report:
    rules, checks = paper.rules, (*done, *checklist(paper)[len(done) :])
    correct = all(check.status == "passed" for check in checks if check.points is None)
    met = [check.points for check in checks if check.points is not None and check.status == "passed"]
    points = rules.points + sum(met) if correct else 0
    passed = points == rules.total_points
    hints = () if passed else rules.tier[len(met)].hints if correct else rules.hints
    if checks[0].status == "failed":
        hints = ()  # they are about the task, and would be spent on a typing mistake
    return Report(
        exercise=paper.name,
        title=rules.title,
        revision=paper.revision,
        seed=paper.seed,
        language=language or answer.language,
        source_sha256=hashlib.sha256(answer.text.encode(errors="replace")).hexdigest(),
        points=points,
        max_points=rules.total_points,
        score=points / rules.total_points,
        correct=correct,
        passed=passed,
        checks=checks,
        hints=hints,
    )
