"""Mistakes in barriers, fences and atomics. Where they can, their names are alike in every language."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from hetero_lab.core.languages import LANGUAGES
from hetero_lab.core.source import Language
from hetero_lab.grading.mutation.syntax import Edit, Tree

_GROUP_BARRIERS = ("barrier", "work_group_barrier", "__syncthreads", "group_barrier", "sync")
_BARRIERS = (*_GROUP_BARRIERS, "sub_group_barrier", "__syncwarp")
_FENCE = re.compile(r"(read_|write_)?mem_fence|atomic_(work_item_|thread_)?fence|__threadfence(_\w+)?")
_ND_ITEM = re.compile(r"\bnd_item\s*<[^<>]*>\s*&?\s*(\w+)")
_SHARED = re.compile(r"\b__shared__\b([^;\n]*);")
_CELL = re.compile(r"&?\s*(\w+)\s*(?:[\[+]|$)")
_WEAKER = (
    (r"CLK_(LOCAL)_MEM_FENCE", "GLOBAL"),
    (r"CLK_(GLOBAL)_MEM_FENCE", "LOCAL"),
    (r"memory_order(?:_|::)(acquire|release|acq_rel|seq_cst)", "relaxed"),
    (r"memory_scope(?:_|::)(device|system|all_svm_devices|all_devices)", "work_group"),
    (r"thread_scope_(device|system)", "block"),
)

_SPELLINGS = {
    "xchg": "exchange",
    "exch": "exchange",
    "cmpxchg": "compare-and-swap",
    "cas": "compare-and-swap",
}
_SPELLINGS |= dict.fromkeys(("compare_exchange_strong", "compare_exchange_weak"), "compare-and-swap")
_ARITHMETIC = "add|sub|min|max|and|or|xor"
_C11 = rf"(?:fetch_({_ARITHMETIC})|(exchange|load|store|compare_exchange_(?:strong|weak)))"
_FAMILIES = {
    "CUDA": rf"atomic(?i:({_ARITHMETIC}|inc|dec|exch|cas))(?:_block|_system)?",
    "ATOMIC": rf"atomic_({_ARITHMETIC}|inc|dec|xchg|cmpxchg)",
    "ATOM": rf"atom_({_ARITHMETIC}|inc|dec|xchg|cmpxchg)",
    "C11": rf"atomic_{_C11}(?:_explicit)?",
    "MEMBER": _C11,
}
"""How each family spells its operations. helpers.h reads and writes a cell of each."""


def _atomic(tree: Tree, call: Node) -> tuple[str, str] | None:
    """Its family and its operation."""
    function = call.child_by_field_name("function")
    member = function is not None and function.type == "field_expression"
    for family, pattern in _FAMILIES.items():
        if member == (family == "MEMBER") and (found := re.fullmatch(pattern, tree.callee(call))):
            operation = "".join(filter(None, found.groups())).lower()
            # A vector has a load and a store too.
            if not (member and operation in ("load", "store") and "atomic" not in tree.source):
                return family, _SPELLINGS.get(operation, operation)
    return None


def _is_shared(tree: Tree, call: Node, cell: str) -> bool:
    """Whether the cell is plainly in a `__shared__` variable of the calling function."""
    function = call
    while function.parent and function.type != "function_definition":
        function = function.parent
    declared = re.sub(r"\[[^]]*\]", "", ",".join(_SHARED.findall(tree.text(function))))
    # A shared pointer may point anywhere.
    names = {part.split()[-1] for part in declared.split(",") if part.strip() and "*" not in part}
    root = _CELL.match(cell)
    return root is not None and root[1] in names


def _kind_of(tree: Tree, call: Node) -> str | None:
    if atomic := _atomic(tree, call):
        return f"atomic {atomic[1]}"
    name = tree.callee(call)
    return "barrier" if name in _BARRIERS else "fence" if _FENCE.fullmatch(name) else None


def removal(tree: Tree, node: Node) -> Edit | None:
    """For a statement that is nothing but a barrier, a fence or an atomic."""
    call = node.named_children[0] if node.type == "expression_statement" and node.named_children else None
    kind = _kind_of(tree, call) if call and call.type == "call_expression" else None
    return Edit(node, ";", "ordering", f"{kind} removed") if kind else None


def _update(family: str, operation: str, operands: list[str]) -> str:
    """The name of helpers.h's macro for the new value, with its arguments."""
    if operation == "compare-and-swap":
        return f"MUTANT_SWAP({operands[0]}, {operands[1]})"
    if operation in ("inc", "dec") and family != "CUDA":
        return f"MUTANT_{'ADD' if operation == 'inc' else 'SUB'}(1)"
    return f"MUTANT_{'EXCHANGE' if operation == 'store' else operation.upper()}({operands[0]})"


def _atomic_edits(tree: Tree, call: Node, family: str, operation: str) -> Iterator[Edit]:
    name, arguments = tree.callee(call), tree.arguments(call)
    if family == "MEMBER":
        function = call.child_by_field_name("function") or call
        arguments.insert(0, tree.field(function, "argument"))
    swap = operation == "compare-and-swap"
    if len(arguments) < (3 if swap else 1 if operation in ("load", "inc", "dec") else 2):
        return
    cell, operands = f"({arguments[0]})", [f"({it})" for it in arguments[1:]]

    def edit(what: str, new: str) -> Edit:
        return Edit(call, new, "ordering", f"atomic {operation} {what}", needs_helpers=True)

    plain = "PLAIN_C11" if family == "C11" else "PLAIN"
    if operation == "load":
        if family == "C11":
            yield edit("made plain", f"MUTANT_READ_{plain}({cell})")
    elif swap and family in (
        "C11",
        "MEMBER",
    ):  # these give whether they swapped, and update what was expected
        expected = f"*{operands[0]}" if family == "C11" else operands[0]
        if family == "C11":
            yield edit("made plain", f"MUTANT_TRY({plain}, {cell}, {expected}, {operands[1]})")
        yield edit(
            "split into a load and a store", f"MUTANT_TRY({family}, {cell}, {expected}, {operands[1]})"
        )
        yield edit("never compares", f"(MUTANT_WRITE_{family}({cell}, {operands[1]}), true)")
    else:
        update = _update(family, operation, operands)
        if family != "MEMBER":  # its type is changed instead
            yield edit("made plain", f"MUTANT_UPDATE({plain}, {cell}, {update})")
        used = call.parent is not None and call.parent.type != "expression_statement"
        if used or operation not in ("exchange", "store"):
            yield edit("split into a load and a store", f"MUTANT_UPDATE({family}, {cell}, {update})")
        if swap:
            yield edit("never compares", f"MUTANT_WRITE_{family}({cell}, {operands[1]})")
        if used:
            yield edit("only reads", f"MUTANT_READ_{family}({cell})")
    # No other group can reach shared memory, so there no case could catch this one.
    if family == "CUDA" and not name.endswith("_block") and not _is_shared(tree, call, arguments[0]):
        yield edit("narrowed to the group", f"{name.removesuffix('_system')}_block({', '.join(arguments)})")
    if family == "C11" and not name.endswith("_explicit"):
        orders = ["memory_order_relaxed"] * (1 + swap)
        yield edit("made relaxed", f"{name}_explicit({', '.join([*arguments, *orders])})")


def _warp_barrier(tree: Tree, call: Node, language: Language) -> str | None:
    barrier = LANGUAGES[language].words.warp_barrier
    if LANGUAGES[language].takes_index:
        items = _ND_ITEM.findall(tree.replaced(call, "\0").partition("\0")[0])
        narrow = "sub_group" in tree.text(call)
        return barrier.replace("(it.", f"({items[-1]}.") if items and not narrow else None
    return barrier.replace("CLK_LOCAL_MEM_FENCE", "".join(tree.arguments(call)[:1]))


def _call(tree: Tree, call: Node, language: Language) -> Iterator[Edit]:
    name = tree.callee(call)
    if atomic := _atomic(tree, call):
        yield from _atomic_edits(tree, call, *atomic)
    elif name in _GROUP_BARRIERS and (narrow := _warp_barrier(tree, call, language)):
        yield Edit(call, narrow, "ordering", "barrier narrowed to the warp")
    elif name in ("__syncthreads_and", "__syncthreads_or", "__syncthreads_count"):
        yield Edit(call, f"!!({''.join(tree.arguments(call))})", "ordering", "barrier removed")
    elif name in ("__threadfence", "__threadfence_system"):
        yield Edit(call, "__threadfence_block()", "ordering", "fence narrowed to the group")


def _reference(tree: Tree, node: Node) -> Iterator[Edit]:
    whole = node
    while whole.parent and whole.parent.type == "qualified_identifier":
        whole = whole.parent
    plain = f"mutant_plain_ref{tree.field(node, 'arguments')}"
    yield Edit(whole, plain, "ordering", "atomic_ref made plain", needs_helpers=True)


def edits(tree: Tree, node: Node, language: Language) -> Iterator[Edit]:
    if node.type == "call_expression":
        yield from _call(tree, node, language)
    elif node.type in ("template_type", "template_function") and tree.field(node, "name") == "atomic_ref":
        yield from _reference(tree, node)
    elif node.type == "type_qualifier" and tree.text(node) == "volatile":
        yield Edit(node, "", "ordering", "volatile removed")
    elif node.type.endswith("identifier"):
        text = tree.text(node)
        for pattern, weaker in _WEAKER:
            if found := re.fullmatch(pattern, text):
                new = text[: found.start(1)] + weaker + text[found.end(1) :]
                yield Edit(node, new, "ordering", f"{text} => {new}")
