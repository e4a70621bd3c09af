"""Ties the accesses of the compiled code to those of the source, and says what became of each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from hetero_lab.core.counters import Counters, Profile, Region, Site
from hetero_lab.core.fates import Obstacle
from hetero_lab.core.inside import inside
from hetero_lab.core.languages import words
from hetero_lab.core.result import Result
from hetero_lab.core.source import Language, Location


@dataclass(frozen=True)
class BothForms:
    """One launch's profile as written, and as compiled."""

    source: Profile
    compiled: Profile

    @property
    def differ(self) -> bool:
        """False if the launch was counted as written."""
        return self.source is not self.compiled

    @classmethod
    def as_written(cls, source: Profile, why: str = "") -> "BothForms":
        """Each access stands for itself."""
        sites = tuple(replace(site, fate=None, origins=(i,)) for i, site in enumerate(source.sites))
        same = replace(source, sites=sites, as_written=why)
        return cls(same, same)

    @classmethod
    def of(cls, result: Result) -> "BothForms":
        source, compiled = inside(result).profile, inside(result).compiled_profile
        assert source is not None, "the result comes from the simulator"
        if compiled is None or compiled.as_written:
            return cls.as_written(source, compiled.as_written if compiled else "")
        return cls(source, compiled)

    @cached_property
    def _made(self) -> dict[int, list[int]]:
        made = defaultdict(list)
        for index, site in enumerate(self.compiled.sites):
            for origin in site.origins:
                made[origin].append(index)
        return made

    def made(self, site: int) -> list[int]:
        """The compiled sites that stand for one of the source. An unrolled loop has several."""
        return self._made.get(site, [])

    def counters(self, site: int) -> Counters:
        """Of those. Accesses that were merged each get the whole of what they share."""
        return sum((self.compiled.sites[index].counters for index in self.made(site)), Counters())

    def origin(self, compiled: Site) -> int | None:
        """The access of the source at which to show a compiled one."""
        ran = [index for index in compiled.origins if self.source.sites[index].regions]
        here = (index for index in ran if self.source.sites[index].location == compiled.location)
        return next(here, next(iter(ran), None))


@dataclass(frozen=True)
class Remark:
    verdict: Literal["removed", "moved", "merged", "narrowed", "stays"]
    reason: str
    """Names from the source are in backticks."""


def remarks(
    forms: BothForms, obstacles: Mapping[int, Obstacle], language: Language, spilled_bytes: int
) -> dict[int, Remark]:
    """For each access of the source that ran, unless there is nothing to say of it."""
    found = {}
    for index, site in enumerate(forms.source.sites):
        if site.fate is None or not site.regions:
            continue
        remark = _change(site, forms.source.regions[site.regions[0]], language, spilled_bytes)
        if index in obstacles and forms.made(index):
            reason = " ".join(obstruction(site, obstacles[index], forms.source, language)).strip()
            if remark and remark.verdict == "moved":
                remark = Remark("moved", f"{remark.reason} That {site.kind} stays. {reason}")
            else:
                remark = Remark("stays", reason)
        if remark:
            found[index] = remark
    return found


def _where(others: Iterable[Location], site: Site) -> str:
    """As "on this line", or "on line 4 and line 6"."""
    here = replace(site.location, column=0)
    places = dict.fromkeys(replace(place, column=0) for place in others)
    names = [str(place) for place in places if place != here] or ["this line"]
    return f"on {' and '.join(names)}" if len(names) <= 2 else f"on {names[0]} and {len(names) - 1} more"


def _change(site: Site, region: Region, language: Language, spilled_bytes: int) -> Remark | None:
    assert site.fate is not None
    fate, kind, item = site.fate, site.kind, words(language).item
    other = f" {_where(fate.others, site)}" if fate.others else ""
    match fate.change:
        case "kept":
            return None
        case "repeated":
            return Remark("removed", f"An earlier load{other} has this value already.")
        case "forwarded":
            return Remark("removed", f"The value is still in a register, from the store{other}.")
        case "unused":
            return Remark("removed", "Nothing uses its value." if kind == "load" else "Nothing reads it.")
        case "overwritten":
            return Remark("removed", f"A later store{other} replaces its value.")
        case "shared":
            return Remark("removed", f"One load before the loop serves this one and the one{other}.")
        case "indexed":
            return Remark(
                "stays",
                f"Registers cannot be indexed, and this index is not a constant. So `{region.name}` lies in "
                "memory, behind the same caches as global memory.",
            )
        case "registers" if spilled_bytes:
            return Remark(
                "removed",
                f"`{region.name}` is given registers, but there are too few: about {spilled_bytes:,} B for "
                f"each {item} are spilled to memory.",
            )
        case "registers":
            return Remark("removed", f"`{region.name}` is kept in registers.")
        case "removed":
            return Remark("removed", "The compiled code gets the same results without it.")
        case "hoisted":
            return Remark("moved", "It is made once, before the loop, and the value stays in a register.")
        case "carried":
            return Remark(
                "moved",
                "It is made for the first round only. Later ones have the value in a register, from the "
                f"access{other} in an earlier round.",
            )
        case "deferred":
            return Remark("moved", "The value stays in a register, and is stored once, after the loop.")
        case "joined":
            return Remark("merged", f"One {kind} serves this arm of the branch and the other{other}.")
        case "merged":
            return Remark("merged", f"Neighbouring elements move together, {fate.size} bytes to a {kind}.")
        case "narrowed":
            return Remark("narrowed", f"Only {fate.size} of its {site.size} bytes are needed.")


def _overlap(one: Region, other: Region) -> bool:
    together = one.buffer is not None and one.buffer == other.buffer
    return together and one.start < other.start + other.nbytes and other.start < one.start + one.nbytes


def obstruction(site: Site, obstacle: Obstacle, profile: Profile, language: Language) -> tuple[str, str]:
    """Why an access stays, and what its author can do about that. The cure is empty where it should stay."""
    there = f" {_where([obstacle.location], site)}" if obstacle.location else ""
    if obstacle.kind == "volatile":
        return f"It is `volatile`, so every {site.kind} goes to memory.", ""
    if obstacle.kind == "index":
        return f"Another access to this array{there} has an index that might be the same.", ""
    if obstacle.kind in ("condition", "read-only"):
        why = "It is under an `if`, and a compiler may not make a store that the source might skip."
        if obstacle.kind == "read-only":
            why = f"The compiler takes no store out of a loop that has an `__ldg`, as this one does{there}."
        arrays = [it for it in profile.regions if it.parameter is not None]
        is_shared = any(sum(_overlap(profile.regions[own], it) for it in arrays) > 1 for own in site.regions)
        return why, "Keep the value in a variable, and store it once after the loop." * (not is_shared)
    if obstacle.kind != "alias":
        deed = "may have changed it" if site.kind == "load" else "may read it"
        return f"After the {obstacle.kind}{there}, another {words(language).item} {deed}.", ""
    variable = "keep the value in a variable" + " and store it once" * (site.kind == "store")
    # On a local variable or a member, the word changes nothing.
    promise = f"declare the kernel's pointer parameters `{words(language).restrict}`, or "
    cure = promise * obstacle.restrictable + variable
    if not obstacle.pointers:
        return f"Another access{there} might touch the same element.", f"If it never does, {cure}."
    own, other = obstacle.pointers
    arguments = {it.name: it for it in profile.regions if it.parameter is not None}
    pointer, target = (other, own) if other in arguments else (own, other)
    why = f"`{pointer}` may point into `{target}`, "
    why += f"so the access to `{other}`{there} might touch the same element."
    if own in arguments and other in arguments and _overlap(arguments[own], arguments[other]):
        return f"{why} In this launch they do overlap.", ""
    return why, f"If they never overlap, {cure}."
