"""Statements, as lists of lines. Each function gives None where its scope has no room for it."""

from dataclasses import replace

from tests.generated.expressions import (
    condition,
    constant,
    element,
    expression,
    index,
    leaf,
    number,
    place,
    scalar,
)
from tests.generated.scopes import BITS, Term

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
MOST_N = 13
"""The kernel's argument n is at most this."""
PRAGMAS = ("", " 1", " 2", " 3", " 4", " 8")
RECURRENCES = [
    ["{x} = {wide_x} * {x};", "{x} |= 3;"],
    ["{x} = {wide_x} * {x} + {c};"],
    ["{x} = {wide_x} * {x} + {y};", "{y} = {wide_y} * {y} - {x};"],
    ["{x} = {wide_x} * {x} % 1000003;"],
    ["{x} = {wide_x} * {y};", "{y} = {wide_x} + {y};"],
    ["{x} = {wide_x} + {y};", "{y} = {wide_x} + {y};"],
    ["{x} = {wide_x} * {c} + 1;"],
    ["{x} = ({wide_x} ^ {z}) * 16777619;"],
    ["{x} ^= {wide_x} << 13;", "{x} ^= {wide_x} >> 7;", "{x} ^= {wide_x} << 17;"],
    ["{x} = {x} & 1 ? {wide_x} * 3 + 1 : {wide_x} / 2;"],
    ["{x} = {wide_x} / 3 + {wide_y} % ({wide_x} | 1);"],
    ["{x} = {wide_x} >> 1 ^ ({x} & 1 ? 0xedb88320u : 0);"],
    ["{x} = {wide_x} + {i};"],
    ["{x} = {wide_x} + {i} * {i};"],
    ["{x} = {wide_x} + {i} * {i} * {wide_y};", "{y} = {wide_y} + {i};"],
]


def braced(head, lines, tail=""):
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in lines), f"}}{tail}"]


def block(random, scope, length=None):
    lines = []
    for _ in range(length or random.choice([1, 1, 2, 2, 3])):
        kinds = {**SIMPLE, **NESTED} if scope.depth > 0 else SIMPLE
        weights = [weight * (4 if kind in scope.favourites else 1) for kind, weight in kinds.items()]
        while not (made := random.choices(list(kinds), weights)[0](random, scope)):
            pass
        lines += made
    return lines


def _apart(scope, **changes):
    """For a block that only some of the work-items may enter."""
    return replace(scope, depth=scope.depth - 1, group=0, **changes)


def _update(random, scope, target):
    value = expression(random, scope, random.choice([0, 1, 1, 2]))
    sign = random.choice(["=", "^=", "+=", "+=", "-=", "*="])
    if sign not in ("=", "^="):
        value = value.to("ulong" if BITS[target.type] == 64 else "uint")
    return [f"{target} {sign} {value};"]


def assignment(random, scope):
    return _update(random, scope, place(random, scope))


def _overwrite(random, scope, row, at):
    """An assignment that may well hit element `at` of this row, though a compiler cannot be sure."""
    twins = [
        it for it in scope.writable if (it.space, it.type, it.length) == (row.space, row.type, row.length)
    ]
    if not twins:
        return []
    other = random.choice([it for it in twins if it != row] or twins)
    if other == row or random.random() < 0.3:
        at = f"{number(random, scope).to('uint')} % {row.length}"
    return _update(random, scope, scalar(random, scope, Term(other.element.format(at, item="lid"), row.type)))


def _access(random, scope, own, stores):
    return f"{own} = {leaf(random, scope)};" if stores else f"{number(random, scope)} ^= {own};"


def twice(random, scope):
    """Two accesses to one element, which a compiler may make one unless the store between them hits it."""
    if not (rows := scope.writable):
        return None
    row = random.choice(rows + [it for it in rows if it.space == "__global"])
    at = index(random, scope, row.length)
    own = scalar(random, scope, Term(row.element.format(at, item="lid"), row.type))
    first, second = (_access(random, scope, own, random.random() < 0.35) for _ in range(2))
    return [first, *_overwrite(random, scope, row, at), second]


def neighbours(random, scope):
    """Accesses side by side, with others between them, for a compiler to merge if it may."""
    if not (rows := [row for row in scope.rows if row.length >= 2 or row.type not in BITS]):
        return None
    row = random.choice(rows + [it for it in rows if it.space == "__local" or it.type not in BITS] * 4)
    if row.type in BITS:
        places = [row.element.format(at, item="lid") for at in range(min(random.choice([2, 4]), row.length))]
    else:
        places = [f"{row.element.format(0)}.{member}" for member in scope.members[row.type]]
    stores = row in scope.writable and random.random() < 0.4
    lines = [_access(random, scope, own, stores) for own in random.sample(places, len(places))]
    if random.random() < 0.5:
        between = random.randrange(1, len(lines))
        lines[between:between] = _overwrite(random, scope, row, 0)
    return lines


def copy(random, scope):
    """Of a whole struct or vector."""
    if not (wholes := [it for it in scope.variables if it.type not in BITS]):
        return None
    whole = random.choice(wholes)
    row = random.choice([row for row in scope.rows if row.type == whole.type])
    other = element(random, scope, row)
    forms = [f"{whole} = {other};"]
    forms += [f"{other} = {whole};"] if row in scope.writable else []
    forms += [f"{whole} = {whole} * {whole} + {other};"] if whole.type in ("uint2", "uint4") else []
    return [random.choice(forms)]


def call(random, scope):
    if not scope.helpers:
        return None
    helper = random.choice(scope.helpers)
    arguments = [leaf(random, scope).text for _ in range(2)]
    if wanted := helper.row:
        fitting = [
            row.start
            for row in scope.writable
            if row.start
            and (row.type, row.space) == (wanted.type, wanted.space)
            and row.length >= wanted.length
        ]
        if not fitting:
            return None
        arguments.append(random.choice(fitting))
    return [f"{number(random, scope)} = {helper.name}({', '.join(arguments)});"]


def atomic(random, scope):
    if not scope.atomics:
        return None
    array = random.choice(scope.atomics)
    cell = f"{array.name}[{index(random, scope, array.length)}]"
    if array.shared and scope.sharing:
        return [f"{number(random, scope)} ^= {cell};"]
    return [f"atomic_{array.operation}(&{cell}, {leaf(random, scope).to('uint')});"]


def jump(random, scope):
    return scope.exits and [f"if ({condition(random, scope)}) {random.choice(scope.exits)}"]


def branch(random, scope):
    inner, target = _apart(scope), place(random, scope)
    alike = random.random() < 0.4  # arms that end in stores to one place, which a compiler may join

    def arm():
        if not alike:
            return block(random, inner)
        return (block(random, inner, 1) if random.random() < 0.3 else []) + _update(random, inner, target)

    lines = braced(f"if ({condition(random, scope)})", arm())
    for _ in range(random.choice([0, 0, 0, 1, 2])):
        lines[-1:] = braced(f"}} else if ({condition(random, scope)})", arm())
    if alike or random.random() < 0.5:
        lines[-1:] = braced("} else", arm())
    return lines


def switch(random, scope):
    inner, target, lines = _apart(scope, exits=(*scope.exits, "break;")), place(random, scope), []
    count, is_table = random.choice([3, 4, 5, 8]), random.random() < 0.4
    labels = [*(f"case {it}" for it in range(count)), "default"]
    for label in random.sample(labels, count if is_table else random.randint(2, 3)):
        body = [f"{target} = {constant(random)};"] if is_table else block(random, inner, 1)
        lines += [f"{label}:", *(f"  {line}" for line in body + ["break;"] * (random.random() < 0.8))]
    return braced(f"switch ({leaf(random, scope).to('uint')} % {count})", lines)


def _loop(random, scope, body, most, together=False):
    """`body` gives the lines for a scope whose last counter is the loop's."""
    most, i = min(most, scope.rounds), f"i{len(scope.counters)}"
    if most < 2:
        return None
    trips = random.choice([most, random.randint(2, most), min(4, most)])
    bounds = [str(trips)] * 2 + ["n" if trips >= MOST_N else f"n % {trips + 1}"] * 2
    if not together:
        bounds += [f"(int)({leaf(random, scope).to('uint')} % {trips + 1})"]
    bound, kind = random.choice(bounds), random.choice(["int", "int", "int", "uint", "long", "short"])
    setup = ""
    if bound.startswith("("):  # the body may change what it is made from
        setup, bound = f", end = {bound}", "end"
    heads = [f"for ({kind} {i} = 0{setup}; {i} < {bound}; {i}++)"] * 5
    heads += [f"for ({kind} {i} = 0{setup}; {i} < {bound}; {i} += {random.randint(2, 3)})"]
    heads += [f"for ({kind} {i} = 1{setup}; {i} < {bound}; {i} *= 2)", "do"]
    heads += [] if setup else [f"for (int {i} = {bound} - 1; {i} >= 0; {i}--)"]
    if not together:
        heads += [f"for (uint {i} = {leaf(random, scope).to('uint')} % {trips}; {i}; {i} &= {i} - 1)"]
    inner = replace(
        scope,
        counters=(*scope.counters, (i, trips)),
        rounds=scope.rounds // trips,
        depth=scope.depth - 1,
        group=scope.group if together else 0,
        exits=() if together else (*scope.exits, "break;", "continue;"),
    )
    pragma = [f"#pragma unroll{random.choice(PRAGMAS)}"] * (random.random() < 0.3)
    if (head := random.choice(heads)) == "do":
        loop = braced("do", body(inner), f" while (++{i} < {bound});")
        return braced("", [f"{kind} {i} = 0{setup};", *pragma, *loop])
    return pragma + braced(head, body(inner))


def loop(random, scope):
    scope = replace(scope, favourites=(*scope.favourites, random.choice([jump, jump, loop, assignment])))
    return _loop(random, scope, lambda inner: block(random, inner), random.choice([3, 4, 8, 16]))


def recurrence(random, scope):
    x, y = number(random, scope), number(random, scope)
    wide, steps = "ulong" if 64 in (BITS[x.type], BITS[y.type]) else "uint", random.choice(RECURRENCES)
    names = {"x": x, "y": y, "wide_x": x.to(wide), "wide_y": y.to(wide), "c": constant(random, wide)}

    def body(inner):
        i = f"({wide}){inner.counters[-1][0] if inner.counters else 3}"
        return [step.format(**names, z=leaf(random, inner).to(wide), i=i) for step in steps]

    if random.random() < 0.1 and not scope.counters:
        return [" ".join(body(scope) * 4) for _ in range(random.choice([2, 3, 10]) // len(steps) + 1)]
    return _loop(random, scope, body, random.choice([4, 13, 32, 64]))


def exchange(random, scope):
    if not scope.group:
        return None
    inner = replace(scope, group=0, sharing=scope.group, exits=(), depth=scope.depth - 1)
    rows = [row for row in scope.rows if row.shared and row.type in BITS]
    read = f"{number(random, scope)} ^= {element(random, inner, random.choice(rows))};"
    return [*block(random, replace(scope, depth=0), 1), BARRIER, read, *block(random, inner, 1), BARRIER]


def rounds_together(random, scope):
    return scope.group and _loop(random, scope, lambda inner: exchange(random, inner), 4, together=True)


def branch_together(random, scope):
    if not scope.group:
        return None
    return braced(f"if ({random.choice(['n & 1', 'n > 4', 'group % 2 == 0'])})", exchange(random, scope))


def reduction(random, scope):
    if not scope.group:
        return None
    row = random.choice([row for row in scope.rows if row.shared and row.type in BITS])
    own, other = (row.element.format(0, item=item) for item in ("lid", "(lid + step)"))
    step = f"if (lid < step && lid + step < {scope.group}) {own} += (ulong){other};"
    first = 1 << (scope.group - 1).bit_length() - 1
    return [BARRIER, *braced(f"for (int step = {first}; step > 0; step /= 2)", [step, BARRIER])]


SIMPLE = {assignment: 5, twice: 1, neighbours: 2, copy: 2, call: 2, atomic: 2, jump: 2}
WITH_BARRIERS = {exchange: 4, rounds_together: 3, branch_together: 1, reduction: 1}
NESTED = {loop: 9, recurrence: 4, branch: 4, switch: 1, **WITH_BARRIERS}
