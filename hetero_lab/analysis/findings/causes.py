"""Puts each finding after those that it may follow from, and keeps an effect from giving advice."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from hetero_lab.analysis.findings.scene import Scene
from hetero_lab.compiler import ir
from hetero_lab.core.findings import Finding

_NO_BAD_VALUE = ("barrier-divergence", "deadlock", "step-limit", "assertion", "misaligned")
"""Kinds that leave nothing meaningless in a variable."""
_OWN_ADVICE_HOLDS = ("uninitialized",)
_MAX_LINKED = 32


class _Links:
    def __init__(self, scene: Scene, findings: Sequence[Finding]) -> None:
        self._scene, self._findings = scene, findings
        self.inputs = cache(self._inputs)

    def _instructions(self, finding: Finding) -> list[ir.Instruction]:
        found = (self._scene.instruction(row._site) for row in finding.evidence)
        return list(filter(None, found))

    def _inputs(self, effect: int) -> set[int]:
        """The identities of the instructions whose results decide that a finding happens."""
        scene, finding, operands = self._scene, self._findings[effect], list[ir.Operand]()
        for instruction in self._instructions(finding) if finding.kind != "uninitialized" else ():
            match instruction:
                case ir.Load() | ir.Store() | ir.Atomic():
                    operands.append(instruction.address)
                case ir.Check():
                    operands.append(instruction.condition)
                case ir.Op() if finding.kind == "divide-by-zero":
                    operands.append(instruction.operands[1])
        for index, block in enumerate(scene.kernel.blocks) if finding.kind == "step-limit" else ():
            loop = scene.control.ends_loop(index)
            if (
                loop
                and isinstance(block.end, ir.Branch)
                and scene.statements.place_of(loop) == finding.location
            ):
                operands.append(block.end.condition)
        return set(map(id, scene.control.sources(operands)))

    def _arrays(self, finding: Finding) -> set[int]:
        """Those that it is about. A subscript's check is about the access that comes next."""
        sites = self._scene.outcome.profile.sites
        if (first := finding.evidence[0]._site) is not None and self._is_subscript(finding):
            return set(next((site.regions for site in sites[first:] if site.kind != "check"), ()))
        return {row._region for row in finding.evidence if row._region is not None}

    def _is_subscript(self, finding: Finding) -> bool:
        checks = [i for i in self._instructions(finding) if isinstance(i, ir.Check)]
        return finding.kind == "out-of-bounds" and bool(checks)

    def _lone_store(self, finding: Finding) -> ir.Instruction | None:
        """The store, if this is its race with itself or with the read of its own statement."""
        sides = self._instructions(finding)
        if finding.kind != "data-race" or not (stores := [i for i in sides if isinstance(i, ir.Store)]):
            return None
        own = (f for f in self._scene.faults("race") if f.site == f.other_site)
        racing = [f for f in own if self._scene.instruction(f.site) is stores[0]]
        one_line = len({row.location and row.location.line for row in finding.evidence}) == 1
        if not racing or not one_line:
            return None
        # Within a group, it may only be that the rounds of a loop lack a barrier.
        looped = self._scene.control.loops_around(self._scene.point(racing[0].site)[0])
        return None if looped and all(f.group == f.other_group for f in racing) else stores[0]

    def leads_to(self, cause: Finding, number: int) -> bool:
        effect = self._findings[number]
        if not cause.evidence or not effect.evidence:
            return False
        return (
            self._by_value(cause, number) or self._by_memory(cause, effect) or self._by_barrier(cause, effect)
        )

    def _by_value(self, cause: Finding, number: int) -> bool:
        effect, made = self._findings[number], self._instructions(cause)
        if cause.kind in _NO_BAD_VALUE or cause.kind in ("aliased-shared", "double-precision"):
            return False
        if cause.kind == "data-race" and (
            cause.severity != "error" or effect.kind in ("data-race", "step-limit")
        ):
            return False
        if not self.inputs(number).isdisjoint(map(id, made)):
            return True
        # A meaningless value is reported where it is used, which for an index is the access itself.
        meaningless = cause.kind not in ("out-of-bounds", "data-race", "read-only-write")
        stored = cause.evidence[0]._region is not None
        if not meaningless or stored or effect.kind not in ("out-of-bounds", "data-race"):
            return False
        return bool(made) and any(made[0] is access for access in self._instructions(effect))

    def _by_memory(self, cause: Finding, effect: Finding) -> bool:
        unset = {effect.evidence[-1]._region} if effect.kind == "uninitialized" else set()
        if cause.kind == "aliased-shared":
            return effect.kind == "data-race" and self._arrays(effect) == self._arrays(cause)
        if cause.kind == "out-of-bounds":
            if self._is_subscript(cause) and effect.kind == "data-race":
                # Two faults can meet in one array. A race that a barrier mends is one of its own.
                on_its_line = cause.line in {row.location and row.location.line for row in effect.evidence}
                shared = not self._arrays(cause).isdisjoint(self._arrays(effect))
                return shared and on_its_line and self._crowded(effect)
            refused = self._is_subscript(cause) or self._scene.writes(cause.evidence[0]._site)
            return refused and not unset.isdisjoint(self._arrays(cause))
        if store := self._lone_store(cause):
            later = effect.kind == "data-race" and any(store is side for side in self._instructions(effect))
            return later or not unset.isdisjoint(self._arrays(cause))
        return False

    def _crowded(self, race: Finding) -> bool:
        """Whether several items write one cell of its array from one place."""
        faults = self._scene.faults("race")
        return any(f.site == f.other_site and f.region in self._arrays(race) for f in faults)

    def _by_barrier(self, cause: Finding, effect: Finding) -> bool:
        if cause.kind != "barrier-divergence":
            return False
        if effect.kind == "uninitialized":
            region = effect.evidence[-1]._region
            scene = self._scene
            sites = enumerate(scene.outcome.profile.sites)
            stores = (scene.point(n) for n, site in sites if site.kind == "store" and region in site.regions)
            skipped = any(block in scene.control.splits for block, _ in stores)
            return region is not None and scene.regions[region].space == "local" and skipped
        in_group = len({row.group for row in effect.evidence}) == 1
        return cause.severity == "error" and (
            effect.kind == "deadlock" or (effect.kind == "data-race" and in_group)
        )


def causes_first(scene: Scene, findings: Sequence[Finding]) -> list[Finding]:
    """A warning that leads to an error becomes one, so that whatever tells of errors starts with it."""
    told, links = list(findings), _Links(scene, findings)
    causes: dict[int, int] = {}

    def root(number: int) -> int:
        while number in causes:
            number = causes[number]
        return number

    linked = range(min(len(findings), _MAX_LINKED))
    for effect in linked:
        leading = (n for n in linked if root(n) != effect and links.leads_to(findings[n], effect))
        if (cause := next(leading, None)) is not None:
            causes[effect] = cause
    for effect in causes:
        first, finding = root(effect), findings[effect]
        if finding.severity == "error":
            told[first] = replace(told[first], severity="error")
        advice = f"This may only follow from the fault above ({told[first].heading}). Mend that first."
        own = f" {finding.advice}" * (finding.kind in _OWN_ADVICE_HOLDS)
        told[effect] = replace(finding, advice=advice + own)
    order = sorted(range(len(told)), key=lambda n: (told[n].severity != "error", root(n), n in causes))
    return [told[number] for number in order]
