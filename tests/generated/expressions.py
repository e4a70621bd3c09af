"""Integer expressions with no side effects, which mean the same in OpenCL C and in CUDA."""

from tests.generated.scopes import BITS, Term

EDGES = (0, 1, 2, 3, 7, 10, 31, 255, 1000, 65535, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1)
DIVISORS = (2, 3, 7, 10, 16, 100, 65521, 1000000007)

# Each has the types that x, y and z may have, the type of its result if that is another, and its text.
# Whatever could overflow is unsigned, and a divisor is neither 0 nor -1.
UNSIGNED, WIDE = "uint uint ulong", "int uint long ulong"
PLAIN = [
    *[(UNSIGNED, "", f"({{x}} {sign} {{y}})") for sign in "+++--**"],
    *[(WIDE, "", f"({{x}} {sign} {{y}})") for sign in "^^&|"],
    (UNSIGNED, "", "({x} << {shift})"),
    (WIDE, "", "({x} >> {shift})"),
    (UNSIGNED, "", "({x} * {x})"),
    (WIDE, "", "({x} < {y} ? {z} : {x})"),
    (WIDE, "", "({x} / {divisor})"),
    (WIDE, "", "({x} % {divisor})"),
    ("char uchar short", "int", "({x} * {y} - {z})"),
    ("int", "long", "((long){x} * {y} + {z})"),
]
RARE = [
    (UNSIGNED, "", "({x} << ({y} & {top}))"),
    (WIDE, "", "({x} >> ({y} & {top}))"),
    (WIDE, "", "({x} / (({y} | 2) & ~4))"),
    (WIDE, "", "({x} % (({y} | 2) & ~4))"),
    ("uchar ushort short", "int", "({y} ? {x} / {y} : 0)"),
    (WIDE, "", "(~{x})"),
    (WIDE, "", "min({x}, {y})"),
    (WIDE, "", "max({x}, {y})"),
    ("uint", "", "mul_hi({x}, {y})"),
    ("uint", "", "(uint)popcount({x})"),
    ("uint", "", "(uint)clz({x})"),
    ("short uchar", "int", "(int)((float){x} * 0.25f)"),
    # An optimiser knows these idioms, and has instructions of its own for them.
    (UNSIGNED, "", "({x} << {shift} | {x} >> ({top} + 1 - {shift}))"),
    (UNSIGNED, "", "({x} << {shift} | {y} >> ({top} + 1 - {shift}))"),
    (UNSIGNED, "", "({x} << ({y} & {top}) | {x} >> (-{y} & {top}))"),
    (UNSIGNED, "", "({x} > {y} ? {x} - {y} : 0)"),
    (UNSIGNED, "", "({x} > {y} ? {x} - {y} : {y} - {x})"),
    (UNSIGNED, "", "({x} + {y} < {x} ? ~({type})0 : {x} + {y})"),
    (UNSIGNED, "int", "({x} && {x} * {y} / {x} != {y})"),
    (UNSIGNED, "int", "(({x} & ({x} - 1)) == 0)"),
    (WIDE, "int", "(({x} > {y}) - ({x} < {y}))"),
    ("short char", "int", "({x} < 0 ? -{x} : {x})"),
    ("short", "int", "min(max({x} + {y}, -32768), 32767)"),
    ("uchar", "int", "min({x} + {y}, 255)"),
    ("uint", "", "({x} << 24 | ({x} & 0xff00) << 8 | ({x} >> 8 & 0xff00) | {x} >> 24)"),
    ("uint", "", "(uint)((ulong){x} * {y} >> 32)"),
    ("uint", "", "(uint)((ulong){x} * {y} % {divisor})"),
]


def constant(random, kind="uint"):
    bits = max(BITS[kind], 32)
    number = random.choice(EDGES) if random.random() < 0.5 else random.getrandbits(bits) | 1
    return Term(f"{number % 2**bits}{'ul' if bits == 64 else 'u'}", "ulong" if bits == 64 else "uint")


def index(random, scope, length):
    """At least 0, and less than `length`."""
    roll = random.random()
    if roll < 0.5 and scope.counters and length > 1:
        name, bound = random.choice(scope.counters)
        if bound > length:
            return f"({name} + {random.randrange(3)}) % {length}"
        return random.choice(
            [name, f"{name} + {random.randint(0, length - bound)}", f"{length - 1} - {name}"]
        )
    if roll < 0.75 or length == 1:
        return str(random.randrange(length))
    return f"{number(random, scope).to('uint')} % {length}"


def element(random, scope, row):
    item = "lid"
    if row.shared and scope.sharing:
        size, other = scope.sharing, random.randrange(scope.sharing)
        item = random.choice([f"(lid + {other}) % {size}", f"{size - 1} - lid", index(random, scope, size)])
    return Term(row.element.format(index(random, scope, row.length), item=f"({item})"), row.type)


def scalar(random, scope, whole):
    if whole.type in BITS:
        return whole
    member = random.choice(scope.members[whole.type])
    return Term(f"{whole}.{member}", member.type)


def number(random, scope):
    return scalar(random, scope, random.choice(scope.variables))


def place(random, scope):
    """Something to assign."""
    if scope.writable and random.random() < 0.5:
        return scalar(random, scope, element(random, scope, random.choice(scope.writable)))
    return number(random, scope)


def leaf(random, scope):
    roll = random.random()
    shared = [row for row in scope.rows if row.shared and scope.sharing]
    if roll < 0.35 and scope.rows:
        return scalar(random, scope, element(random, scope, random.choice([*scope.rows, *shared * 3])))
    if roll < 0.5 and (known := scope.given + tuple(Term(name, "") for name, _ in scope.counters)):
        return random.choice(known)
    return number(random, scope)


def expression(random, scope, depth=1):
    if depth == 0:
        return leaf(random, scope)
    kinds, result, text = random.choice(RARE if random.random() < 0.25 else PLAIN)
    kind = random.choice(kinds.split())
    x = expression(random, scope, 0 if text.count("{x}") > 1 else depth - 1)
    y = constant(random, kind) if random.random() < 0.25 else leaf(random, scope)
    operands = {"x": x.to(kind), "y": y.to(kind), "z": number(random, scope).to(kind)}
    top = BITS[kind] - 1
    text = text.format(
        **operands, type=kind, top=top, shift=random.randint(1, top), divisor=random.choice(DIVISORS)
    )
    return Term(text, result or kind)


def condition(random, scope):
    x = leaf(random, scope)
    kind = x.type or "int"
    forms = [
        f"({x} & {1 << random.randrange(4)})",
        f"{x} % {random.randint(2, 5)} {random.choice(['==', '!='])} 0",
        f"{x.to(kind)} {random.choice(['<', '<=', '>', '>='])} {leaf(random, scope).to(kind)}",
    ]
    if random.random() < 0.15:
        return f"({random.choice(forms)} {random.choice(['&&', '||'])} {condition(random, scope)})"
    return random.choice(forms)
