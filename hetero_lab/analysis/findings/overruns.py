"""Why an index left its array, as far as the kernel's code and the launch's numbers show it."""

from hetero_lab import ir
from hetero_lab.analysis.findings.indices import INEQUALITIES, Index, Part, Test, ids_in
from hetero_lab.analysis.findings.scene import Scene, counted
from hetero_lab.core import types
from hetero_lab.ir.tidy import results_of
from hetero_lab.simulator import EngineFault

_NO_GUESS = "Check the index, and the sizes that it is computed from."
_CHECK_FORMULA = "Check that formula, and test the index itself if it is right."


class Overrun:
    def __init__(self, scene: Scene, fault: EngineFault, times: int) -> None:
        assert fault.region is not None
        self._scene, self._fault, self._times, self._say = scene, fault, times, scene.say
        self._region = scene.regions[fault.region]
        self._size = max(self._region.element.size, 1)
        self._count, self._at = self._region.nbytes // self._size, fault.offset // self._size
        self._index = scene.index(fault)
        self._sources = scene.control.sources([scene.access(fault.site).address])
        allocations = scene.kernel.allocations
        self._dynamic = fault.region < len(allocations) and allocations[fault.region].size is None

    def remedy(self) -> str:
        if found := self._global_for_local() or self._before_start():
            return found
        if self._dynamic:
            return self._shared_bytes()
        if found := self._from_data():
            return found
        if self._scene.size(self._fault.site) > self._size and self._at < self._count:
            return "The access starts inside it, but runs past its end. Take the last elements one by one."
        if self._index and (found := self._from_parts(self._index)):
            return found
        last = self._index.most if self._index else None
        just = self._at == self._count and (last == self._count or self._times == 1)
        if self._index and self._index.parts and all(map(self._scene.name, self._index.parts)):
            if not last:
                return f"The index is {self._scene.formula(self._index)}. {self._equal_passes() or _NO_GUESS}"
            reach = "which goes one past the end" if just else f"and no test keeps it below {self._count:,}"
            return f"The index is {self._scene.formula(self._index)}, {reach}. {_CHECK_FORMULA}"
        return "The index is one past the end." if just else _NO_GUESS

    def _equal_passes(self) -> str | None:
        """For `if (t <= half) s[t + half]`, where the bound is no number that the launch fixes."""
        scene, rising = (
            self._scene,
            {term for part in (self._index.parts if self._index else ()) for term in part.terms},
        )
        for branch, way in scene.control.tests_before(scene.point(self._fault.site)[0]):
            test = scene.indices.test(branch.condition, way)
            if test and test.inclusive and test.terms & rising and self._at == self._count:
                return (
                    f"It is one past the end here, and the test on {test.comparison.at} lets equal values "
                    "through. Check whether it should."
                )
        return None

    def _global_for_local(self) -> str | None:
        scene, group = self._scene, self._scene.launch.geometry.group_id(self._fault.group)
        ids = {each for part in (self._index.parts if self._index else ()) for each in part.ids}
        axes = sorted(axis for what, axis in ids if what == "group_id")
        if self._region.space != "local" or not any(group[axis] for axis in axes):
            return None
        local = " and ".join(scene.id("local_id", axis) for axis in axes)
        return (
            f"Each {self._say.group} has its own {self._region.name}, so index it from {local}, not from the "
            "global index."
        )

    def _before_start(self) -> str | None:
        wrapped = 2**31 <= self._at < 2**32
        if self._at >= 0 and not wrapped:
            return None
        if found := self._from_data():
            return found
        index = self._at - 2**32 * wrapped
        if -index > self._count + self._scene.launch.geometry.item_count:
            return _NO_GUESS
        if wrapped:
            return f"The index looks like {index} in an unsigned type. Use int, and guard the edge."
        subtracts = not self._index or min([self._index.constant, *(p.step for p in self._index.parts)]) < 0
        if not subtracts and any(isinstance(made, ir.Op) and made.name == "srem" for made in self._sources):
            return "The index is negative, and % keeps the sign. To wrap round, write (i + n) % n."
        return f"The index is negative. Test it first, and skip or clamp the {self._say.item}s at the edge."

    def _shared_bytes(self) -> str:
        given, last = self._region.nbytes, self._index.most if self._index else None
        text = f"Its size comes from the launch, which gave shared_bytes={given}."
        if last is None or (last + 1) * self._size > self._scene.model.max_local_bytes:
            reach = self._fault.offset + self._scene.size(self._fault.site)
            return f"{text} That counts bytes, not elements, and this access alone needs {reach:,}."
        # The last item, or the last row, is given as much room as the others.
        group = self._scene.launch.geometry.group_size
        step = max([1, *(part.step for part in (self._index.parts if self._index else ()))])
        fitted = -(-(last + 1) // step) * step
        enough = max(fitted * self._size, last * self._size + self._scene.size(self._fault.site))
        if given >= group * self._size and last == self._count:
            return f"{text} The index is one past the end: test it first, or try shared_bytes={enough}."
        return f"{text} That counts bytes, not elements: try shared_bytes={enough}."

    def _from_data(self) -> str | None:
        if self._index and self._index.most is not None and self._at >= 0:
            return None
        reads = [made for made in self._sources if isinstance(made, ir.Load | ir.Atomic)]
        if not reads:
            return None
        numbers = [made for made in reads if results_of(made)[0].type is not ir.Type.PTR]
        if not numbers:
            return (
                f"The pointer is one that {reads[0].at} reads from memory. Check where it was made to point, "
                "and the index."
            )
        text = f"The index comes from a value that {numbers[0].at} reads from memory."
        signed = any(
            isinstance(made, ir.Op) and made.name == "sext" and made.operands[0].type is ir.Type.I8
            for made in self._sources
        )
        if signed and -128 <= self._at < 0:
            return f"{text} A char is signed, so bytes from 128 up are negative: use unsigned char."
        return f"{text} Check what range those values have."

    def _from_parts(self, index: Index) -> str | None:
        parts = index.parts
        if not parts or any(part.step < 0 for part in parts):
            return None
        if len(parts) == 1:
            return self._one_part(index, parts[0])
        if index.most is None or not all(map(self._scene.name, parts)):
            return None
        return self._rows(index) or self._too_small(index) or self._several_parts(index)

    def _lets(self, part: Part, test: Test) -> str:
        """What a test allows, as a sentence without its full stop."""
        indices, name = self._scene.indices, self._scene.name(part) or "the index"
        text = f"The test on {test.comparison.at} lets {name} go up to {test.most:,}"
        parameter = indices.parameter(test.bound)
        return f"{text}, as {parameter} is {indices.sum_of(test.bound).constant:,}" if parameter else text

    def _loose(self, part: Part, limit: int) -> str | None:
        """For `i <= n` where n is the number of elements or rows."""
        test, indices = part.test, self._scene.indices
        if not (test and test.inclusive and test.most == limit == indices.sum_of(test.bound).constant):
            return None
        if not indices.parameter(test.bound) and not isinstance(test.bound, ir.Constant):
            return f"{self._lets(part, test)}, which is one too far."
        return (
            f"{self._lets(part, test)}. Look for {'> where >=' if test.negated else '<= where <'} was meant."
        )

    def _one_part(self, index: Index, part: Part) -> str | None:
        scene, name, test = self._scene, self._scene.name(part), part.test
        plain = part.step == 1 and index.constant == 0
        if plain and (found := self._loose(part, self._count)):
            return found
        if (found := self._too_small(index)) and not test:
            return found
        if test and plain:
            return f"{self._lets(part, test)}. {self._size_argument(test)}"
        if test and name:
            return f"{self._lets(part, test)}, but the index is {scene.formula(index)}. {_CHECK_FORMULA}"
        if not part.ids or part.most is None or not plain:
            return None
        return self._unguarded([(part, self._count)], index)

    def _size_argument(self, test: Test) -> str:
        indices, region = self._scene.indices, self._region
        parameter, given = indices.parameter(test.bound), indices.sum_of(test.bound).constant
        if not parameter:
            return f"That is more than {region.name} holds."
        text = f"So {parameter} is too large for {region.name}, or {region.name} too small."
        element = region.element
        if isinstance(element, types.Vector) and given == region.nbytes // element.element.size:
            return f"{text} Here {parameter} must count whole {element.name} elements, not numbers."
        return f"{text} Here {parameter} must count elements, not bytes." if given == region.nbytes else text

    def _too_small(self, index: Index) -> str | None:
        size, say = self._scene.launch.geometry.group_size, self._say
        own = all(part.ids and not part.test and part.most is not None for part in index.parts)
        if self._region.space != "local" or not own or self._count >= size:
            return None
        return (
            f"The {say.group} has {counted(size, say.item)}. Make the array larger, or the {say.group} "
            "smaller."
        )

    def _rows(self, index: Index) -> str | None:
        """For an index of a row and a column that would fit in another arrangement."""
        if len(index.parts) != 2 or index.constant or index.parts[0].step != 1:
            return None
        (column, row), scene, shape = index.parts, self._scene, self._region.shape
        columns, rows = (column.most or 0) + 1, (row.most or 0) + 1
        text = (
            f"The index is {scene.formula(index)}, where {scene.name(row)} goes up to {rows - 1:,} and "
            f"{scene.name(column)} up to {columns - 1:,}."
        )
        if len(shape) == 2 and rows <= shape[0] and columns <= shape[1] < row.step:
            return f"{text} But a row of {self._region.name} has {counted(shape[1], 'element')}."
        if rows <= row.step and columns * row.step <= self._count < rows * row.step:
            return (
                f"{text} It would fit with row and column swapped. Check their order in the index, in its "
                "tests and in the launch's sizes, and check the length of a row."
            )
        return None

    def _several_parts(self, index: Index) -> str | None:
        spans = [*(part.step for part in index.parts[1:]), self._count]
        axes = [axis for part in index.parts for axis in {axis for _, axis in part.ids}]
        limits = [(part, span // part.step) for part, span in zip(index.parts, spans, strict=True)]
        whole = all(span % part.step == 0 for part, span in zip(index.parts, spans, strict=True))
        beyond = [(part, limit) for part, limit in limits if (part.most or 0) >= limit]
        if not whole or not beyond or len(axes) > len(set(axes)) or index.constant or index.parts[0].step > 1:
            return None
        for part, limit in beyond:
            if part.test:
                return self._loose(part, limit) or (
                    f"{self._lets(part, part.test)}. But the index is {self._scene.formula(index)}, which "
                    f"leaves room for only {counted(limit, 'value')} of {self._scene.name(part)}."
                )
        return self._unguarded(beyond, index)

    def _unguarded(self, beyond: list[tuple[Part, int]], index: Index) -> str | None:
        """For ids that the launch takes too far."""
        scene, say, geometry = self._scene, self._say, self._scene.launch.geometry
        for part, limit in beyond:
            if found := self._other_test(part, limit, index):
                return found
        if self._region.space not in ("global", "constant"):
            return None
        if len(index.parts) == 1 and beyond[0][0].most == geometry.item_count - 1:
            text = f"The launch has {counted(geometry.item_count, say.item)}, which is more than that."
            example = f"{scene.name(beyond[0][0])} < n"
        else:
            reach = " and ".join(f"{scene.name(part)} up to {part.most:,}" for part, _ in beyond)
            text = f"The launch takes {reach}."
            example = " && ".join(f"{scene.name(part)} < {limit}" for part, limit in beyond)
        waits = any(isinstance(i, ir.Barrier) for i in scene.control.flow.instructions())
        return f"{text} Guard the access, as in `if ({example})`.{' Keep barriers outside that if.' * waits}"

    def _other_test(self, part: Part, limit: int, index: Index) -> str | None:
        """A guard is not asked for where the source has one that fails to hold."""
        scene, name = self._scene, self._scene.name(part)
        taken = list(scene.control.tests_before(scene.point(self._fault.site)[0]))
        on_the_way = set(map(id, scene.control.sources(branch.condition for branch, _ in taken)))
        for made in self._comparisons(on_the_way):
            for test in filter(None, (scene.indices.test(made.result, way) for way in (True, False))):
                if (
                    test.terms == part.terms
                    and test.most > limit
                    and len(index.parts) == 1
                    and id(made) in on_the_way
                ):
                    return f"{self._lets(part, test)}. {self._size_argument(test)}"
                if test.terms == part.terms and limit // 2 <= test.most <= limit:
                    return (
                        f"The test of {name} on {made.at} does not keep this {self._say.item} from the "
                        "access. Check which statements it covers, which way it points, and its && or ||. "
                        f"This access needs {name} < {limit}."
                    )
        for branch, way in taken:
            sources, known = (
                scene.control.sources([branch.condition]),
                scene.indices.test(branch.condition, way),
            )
            from_below = known and all(factor < 0 for _, factor in known.terms)
            compares = any(isinstance(made, ir.Op) and made.name[1:] in ("lt", "le") for made in sources)
            if compares and not from_below and ids_in(sources) & part.ids:
                tested = known and known.terms != part.terms and scene.name(Part(known.terms, 1, None, None))
                instead = f" It limits {tested}: test {name} itself." if tested else ""
                return f"The test on {branch.at} does not keep {name} below {limit:,}.{instead}"
        return None

    def _comparisons(self, on_the_way: set[int]) -> list[ir.Op]:
        """Those that may be meant to guard the access, the nearest first. One beyond a barrier is not."""
        control, here = self._scene.control, self._scene.point(self._fault.site)
        barriers = [point for point, i in control.instructions() if isinstance(i, ir.Barrier)]
        checks = {i.condition for _, i in control.instructions() if isinstance(i, ir.Check)}
        found = [
            (id(made) not in on_the_way, point > here, abs(point[0] - here[0]), point, made)
            for point, made in control.instructions()
            if isinstance(made, ir.Op)
            and made.name in INEQUALITIES
            and made.result not in checks
            and (id(made) in on_the_way or not any(min(point, here) < b < max(point, here) for b in barriers))
        ]
        return [each[-1] for each in sorted(found)]
