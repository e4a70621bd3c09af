"""A kernel and its launch, from a seed. Each has only some of the features, so that it stays small."""

from dataclasses import dataclass, replace
from math import prod
from random import Random

import numpy as np

from tests.generated import statements
from tests.generated.expressions import constant, expression
from tests.generated.scopes import BITS, Atomics, Helper, Row, Scope, Term
from tests.generated.statements import BARRIER, MOST_N, block, braced

KINDS = (*BITS, "uint", "uint", "uint", "int")
VECTORS = ("uint2", "uint4", "uint4", "uchar4", "short2", "ulong2")
GROUPS = ((8,), (32,), (32,), (33,), (40,), (64,), (8, 5))
INPUT_LENGTH = 64
MANY_GROUPS = 96
"""Enough for the costs of a launch to come from a sample."""


@dataclass(frozen=True)
class Generated:
    seed: int
    name: str
    source: str
    """In OpenCL C."""
    groups: int
    local_size: tuple[int, ...]
    parameters: tuple[str, ...]
    values: dict[str, np.ndarray | np.int32]
    """`parameters` names these, and perhaps one of them twice."""

    @property
    def sizes(self):
        width, *rest = self.local_size
        return {"global_size": (self.groups * width, *rest), "local_size": self.local_size}

    def arguments(self):
        """Fresh ones."""
        copies = {name: value.copy() for name, value in self.values.items()}
        return [copies[name] for name in self.parameters]


def _dtype(kind):
    return np.dtype(f"{'u' if kind[0] == 'u' else 'i'}{BITS[kind] // 8}")


class _Writer:
    def __init__(self, seed):
        self.seed, self.random, self.data = seed, Random(seed), np.random.default_rng(seed)
        self.local_size = self.random.choice(GROUPS)
        self.size = prod(self.local_size)
        self.groups = MANY_GROUPS if self.chance(0.01) else self.random.randint(1, 3)
        self.items = self.groups * self.size
        self.has_barriers = self.chance(0.35)
        self.outside, self.declared, self.parameters, self.values, self.start = [], [], [], {}, []
        self.favourites = []
        self.variables, self.rows, self.members, self.helpers, self.atomics = [], [], {}, [], []

    def chance(self, share):
        return self.random.random() < share

    def numbers(self, dtype, count):
        """Of all sizes, so that comparisons go both ways."""
        bits = self.data.integers(0, 2**64, count, np.uint64)
        shifts = self.data.choice([0, 0, 0, 48, 61], count).astype(np.uint64)
        return (bits.view(np.int64) >> shifts.view(np.int64)).astype(dtype)

    def pointer(self, kind, name, value, restrict=None):
        restrict = self.chance(0.4) if restrict is None else restrict
        self.declared.append(f"__global {kind}*{' restrict' * restrict} {name}")
        self.parameters.append(value if isinstance(value, str) else name)
        self.values |= {} if isinstance(value, str) else {name: value}

    def row(self, name, kind, length, space, is_strided, shared):
        owner, stride = "{item}", self.size
        if space == "__global":
            owner, stride = f"(group * {self.size} + {{item}})" if shared else "gid", self.items
        if is_strided:
            return Row(f"{name}[({{}}) * {stride} + {owner}]", kind, length, shared=shared, space=space)
        start = f"{name} + {owner.format(item='lid')} * {length}"
        return Row(f"{name}[{owner} * {length} + {{}}]", kind, length, True, shared, space, start)

    def add_global_rows(self):
        random = self.random
        kind, length, is_strided = random.choice(KINDS), random.choice([1, 2, 4, 5, 8]), self.chance(0.4)
        shared, volatile = self.has_barriers and self.chance(0.3), "volatile " * self.chance(0.05)
        names, aliased = random.choice([("a", False), ("ab", False), ("ab", True)])
        self.favourites += [statements.twice] * aliased
        for name in names:
            value = "a" if aliased and name == "b" else self.numbers(_dtype(kind), self.items * length)
            self.pointer(volatile + kind, name, value, False if aliased else None)
            row = self.row(name, kind, length, "__global", is_strided, shared)
            self.rows.append(replace(row, start="") if volatile else row)
        if (first := self.rows[-len(names)]).start and not shared:
            if self.chance(0.2):
                self.start.append(f"__global {kind}* p = v0 & 2 ? {first.start} : {self.rows[-1].start};")
                self.rows.append(replace(first, element="p[{}]", start="p"))
            if self.chance(0.15):
                self.rows.append(
                    Row(f"((__global uchar*)({first.start}))[{{}}]", "uchar", length * BITS[kind] // 8)
                )

    def add_private_array(self):
        random, name = self.random, f"own{len(self.rows)}"
        kind, length = random.choice(KINDS), 300 if self.chance(0.02) else random.choice([2, 3, 4, 8, 16, 33])
        filled = f"{kind} {name}[{length}]; for (int i = 0; i < {length}; i++) {name}[i] = "
        listed = ", ".join(constant(random).to(kind).text for _ in range(min(length, 8)))
        forms = [f"{filled}(uint)v0 * i;", f"{filled}in[(gid + i) % {INPUT_LENGTH}];", f"{filled}0;"]
        self.start.append(
            random.choice(forms + [f"{kind} {name}[{length}] = {{{it}}};" for it in (0, listed)])
        )
        self.rows.append(Row(f"{name}[{{}}]", kind, length, start=name))

    def add_table(self):
        kind, name = self.random.choice(KINDS), f"table{self.seed}"
        listed = ", ".join(constant(self.random).to(kind).text for _ in range(6))
        self.outside.append(f"__constant {kind} {name}[6] = {{{listed}}};")
        self.rows.append(Row(f"{name}[{{}}]", kind, 6, writable=False))

    def add_wholes(self):
        """An array of structs or vectors, and a variable of that type."""
        random, length = self.random, self.random.randint(1, 3)
        count = self.items * length
        if self.chance(0.5):
            kind = random.choice(VECTORS)
            members = [Term(name, kind[:-1]) for name in "xyzw"[: int(kind[-1])]]
            value = self.numbers(_dtype(kind[:-1]), count * len(members)).reshape(count, -1)
        else:
            kind = f"Record{self.seed}"
            members = [Term(f"m{n}", random.choice(KINDS)) for n in range(random.randint(2, 4))]
            self.outside.append(
                f"typedef struct {{ {' '.join(f'{it.type} {it};' for it in members)} }} {kind};"
            )
            value = np.zeros(count, np.dtype([(it.text, _dtype(it.type)) for it in members], align=True))
            for member in members:
                value[member.text] = self.numbers(_dtype(member.type), count)
        self.members[kind] = tuple(members)
        self.pointer(kind, "wholes", value)
        self.rows.append(
            replace(self.row("wholes", kind, length, "__global", self.chance(0.5), False), start="")
        )
        self.start.append(f"{kind} whole = {self.rows[-1].element.format(0)};")
        self.variables.append(Term("whole", kind))
        self.favourites.append(random.choice([statements.copy, statements.neighbours]))

    def add_tile(self):
        kind, length = self.random.choice(KINDS), self.random.choice([1, 2, 4, 4])
        row = self.row("tile", kind, length, "__local", self.chance(0.3), shared=True)
        self.start.append(f"__local {kind} tile[{self.size * length}];")
        self.start.append(
            f"for (int i = 0; i < {length}; i++) {row.element.format('i', item='lid')} = v0 >> i;"
        )
        self.rows += [row, row]
        self.favourites += [statements.neighbours] * bool(row.start)

    def add_atomics(self):
        operation = self.random.choice(["add", "add", "sub", "min", "max", "and", "or", "xor"])
        if shared := self.has_barriers and self.chance(0.6):
            self.start += ["__local uint bins[8];", "if (lid < 8) bins[lid] = in[lid];", BARRIER]
        else:
            self.pointer("uint", "bins", self.numbers(np.uint32, 8))
        self.atomics.append(Atomics("bins", operation, 8, shared))
        self.favourites.append(statements.atomic)

    def add_helper(self):
        random, name = self.random, f"helper{self.seed}_{len(self.helpers)}"
        variables = tuple(Term(it, random.choice(KINDS)) for it in "xy")
        listed, rows = [f"{it.type} {it}" for it in variables], [it for it in self.rows if it.start]
        row = (
            replace(random.choice(rows), element="p[{}]", shared=False, start="p")
            if rows and self.chance(0.5)
            else None
        )
        listed += [f"{row.space} {row.type}*{' restrict' * self.chance(0.3)} p".lstrip()] if row else []
        scope = Scope(
            variables, rows=(row,) if row else (), helpers=tuple(self.helpers), exits=("return y;",)
        )
        body = block(random, replace(scope, rounds=4, depth=1), 2)
        kind = random.choice(KINDS)
        body = ["int n = x & 7;", *body, f"return {expression(random, scope)};"]
        self.outside += braced(f"static {kind} {name}({', '.join(listed)})", body)
        self.helpers.append(Helper(name, kind, row))
        self.favourites.append(statements.call)

    def head(self):
        width, *rest = self.local_size
        lid = f"get_local_id(1) * {width} + get_local_id(0)" if rest else "get_local_id(0)"
        gid = f"group * {self.size} + lid" if rest else "get_global_id(0)"
        lines = [
            f"int lid = {lid}, group = get_group_id(0);",
            f"{self.random.choice(['int', 'uint', 'ulong'])} gid = {gid};",
        ]
        if not self.has_barriers and self.chance(0.3):
            lines.append(f"if (gid + n / 2 >= {self.items}) return;")
        for n in range(self.random.randint(2, 3)):
            self.variables.append(variable := Term(f"v{n}", self.random.choice(KINDS)))
            lines.append(f"{variable.type} {variable} = in[(gid + {7 * n}) % {INPUT_LENGTH}];")
        return lines

    def result(self):
        """Every variable counts towards it, and so does every row that the host cannot see."""
        terms = [f"{it}.{member}" for it in self.variables for member in self.members.get(it.type, ())]
        terms += [it.text for it in self.variables if it.type in BITS]
        lines = [f"ulong sum = {' + '.join(f'(ulong){it} * {2 * n + 1}' for n, it in enumerate(terms))};"]
        for row in dict.fromkeys(self.rows):
            if row.element.startswith(("own", "tile")):
                each = row.element.format("i", item="lid")
                lines.append(f"for (int i = 0; i < {row.length}; i++) sum = sum * 31 + {each};")
        if any(it.shared for it in self.atomics):
            lines += [BARRIER, "sum += bins[lid % 8];"]
        return [*lines, "out[gid] = sum;"]

    def body(self):
        random, ends_in_barrier = self.random, any(it.shared for it in self.atomics)
        scope = Scope(
            tuple(self.variables),
            (Term("n", "int"), Term("lid", "int")),
            rows=tuple(self.rows),
            members=self.members,
            helpers=tuple(self.helpers),
            atomics=tuple(self.atomics),
            favourites=tuple(self.favourites),
            rounds=64,
            depth=3 if self.chance(0.15) else 2,
        )
        lines = []
        if self.has_barriers:
            together = replace(scope, group=self.size)
            kinds = statements.WITH_BARRIERS
            lines += block(random, together, 1) if self.chance(0.5) else []
            lines += random.choices(list(kinds), list(kinds.values()))[0](random, together)
        exits = ("goto done;",) if ends_in_barrier else ("goto done;", "{ out[gid] = v1; return; }")
        count = 8 if self.chance(0.03) else 1 if self.has_barriers else random.randint(2, 3)
        lines += block(random, replace(scope, exits=exits), count)
        return lines + ["done:;"] * any("goto" in line for line in lines)

    def write(self):
        kind = self.random.choice(["uint", "uint", "ulong"])
        self.pointer("ulong", "out", np.zeros(self.items, np.uint64))
        self.pointer(f"const {kind}", "in", self.numbers(_dtype(kind), INPUT_LENGTH))
        self.rows.append(Row("in[{}]", kind, INPUT_LENGTH, writable=False))
        head = self.head()
        features = [
            (self.add_global_rows, 0.6),
            (self.add_private_array, 0.45),
            (self.add_private_array, 0.05),
            (self.add_table, 0.1),
            (self.add_wholes, 0.3),
            (self.add_tile, self.has_barriers),
            (self.add_atomics, 0.25),
            (self.add_helper, 0.25),
            (self.add_helper, 0.05),
        ]
        for add, share in features:
            if self.chance(share):
                add()
        name = f"kernel{self.seed}"
        bounds = f"__attribute__((reqd_work_group_size{(*self.local_size, 1, 1)[:3]})) " * self.chance(0.1)
        lines = braced(
            f"__kernel void {bounds}{name}({', '.join(self.declared)}, int n)",
            [*head, *self.start, *self.body(), *self.result()],
        )
        values = self.values | {"n": np.int32(self.random.choice([0, 1, 2, 3, 5, 6, 7, 8, 11, MOST_N]))}
        source = "\n".join([*self.outside, *lines, ""])
        return Generated(
            self.seed, name, source, self.groups, self.local_size, (*self.parameters, "n"), values
        )


def generate(seed):
    return _Writer(seed).write()
