"""Types as the source spells them, from the debug information."""

from __future__ import annotations

import re
from dataclasses import replace

from hetero_lab.compiler.llvm.debug import Debug, Node
from hetero_lab.compiler.llvm.sycl_types import simplified
from hetero_lab.core import types

SPIR_SPACES: dict[int, types.Space] = {0: "private", 1: "global", 2: "constant", 3: "local"}
_QUALIFIERS = {"DW_TAG_const_type": "const", "DW_TAG_volatile_type": "volatile"}
_POINTERS = {"DW_TAG_pointer_type": "*", "DW_TAG_reference_type": "&", "DW_TAG_rvalue_reference_type": "&&"}
_RECORDS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_IMAGE = re.compile(r"opencl_(image(\d)d\w*)_(ro|wo|rw)_t")
_COMPONENTS = (["x"], ["x", "y"], ["x", "y", "z"], ["x", "y", "z", "w"])


def _basic(node: Node) -> types.Type:
    name, bits, encoding = node["name"], int(node.get("size", 64)), node.get("encoding", "")
    if encoding == "DW_ATE_boolean":
        return types.Scalar(name, "bool")
    family = "float" if "float" in encoding else "int" if "_signed" in encoding else "uint"
    if bits not in (8, 16, 32, 64) or name == "__bf16":
        return types.Opaque(name, bits // 8)
    return types.Scalar(name, f"{family}{bits}")


def _handle(name: str) -> types.Type:
    """One of OpenCL's own types, which clang describes as a pointer to a struct of this name."""
    if image := _IMAGE.fullmatch(name):
        return types.ImageType(
            f"{image[1]}_t",
            int(image[2]),
            "read_only" if image[3] == "ro" else "write_only" if image[3] == "wo" else "read_write",
            layered="array" in name,
        )
    return types.SamplerType() if "sampler" in name else types.Opaque(name.removeprefix("opencl_"), 8)


def array_of(element: types.Type, count: int) -> types.Array:
    base, bracket, inner = (
        element.name.partition("[") if isinstance(element, types.Array) else (element.name, "", "")
    )
    return types.Array(f"{base}[{count}]{bracket}{inner}", element, count)


class SourceTypes:
    def __init__(self, debug: Debug) -> None:
        self._debug = debug
        self._known: dict[str, types.Type] = {}
        self._open: set[str] = set()

    def of(self, reference: str | None) -> types.Type:
        node = self._debug.node(reference)
        if not node or reference is None:
            return types.Opaque("void")
        if reference in self._open:
            return types.Opaque(node.get("name", "struct"), max(int(node.get("size", 0)) // 8, 1))
        if reference in self._known:
            return self._known[reference]
        if node.get("tag") not in _RECORDS:
            # Not kept, because it may lead to a struct that is only half made.
            return self._convert(node)
        self._open.add(reference)
        self._known[reference] = self._record(node)
        self._open.remove(reference)
        return self._known[reference]

    def _is_qualified(self, reference: str | None, tag: str) -> bool:
        node = self._debug.node(reference)
        while node and node.get("tag") not in (*_POINTERS, *_RECORDS, tag):
            node = self._debug.node(node.get("baseType"))
        return node.get("tag") == tag

    def is_const(self, reference: str | None) -> bool:
        return self._is_qualified(reference, "DW_TAG_const_type")

    def is_restrict(self, reference: str | None) -> bool:
        return self._is_qualified(reference, "DW_TAG_restrict_type")

    def _convert(self, node: Node) -> types.Type:
        tag = node.get("tag")
        if node[""] == "DIBasicType":
            return _basic(node)
        if node[""] == "DISubroutineType":
            return types.Opaque("function")
        if tag in _POINTERS:
            return self._pointer(node, _POINTERS[tag])
        if tag == "DW_TAG_ptr_to_member_type":
            return types.Opaque("pointer to member", int(node.get("size", 64)) // 8)
        base = self.of(node.get("baseType"))
        if tag == "DW_TAG_array_type":
            counts = [self._debug.node(item).get("count", "") for item in self._debug.items(node["elements"])]
            if "DIFlagVector" in node.get("flags", "") and isinstance(base, types.Scalar):
                return types.Vector(base.name + counts[0], base, int(counts[0]), int(node["size"]) // 8)
            for count in reversed(counts):
                base = array_of(base, int(count) if count.isdigit() else 0)
            return base
        if tag == "DW_TAG_enumeration_type" and "baseType" not in node:
            base = types.Scalar("enum", f"int{node.get('size', 32)}")
        return replace(base, name=node["name"]) if "name" in node else base

    def _pointer(self, node: Node, sign: str) -> types.Type:
        inner = self._debug.node(node.get("baseType"))
        if inner.get("name", "").startswith("opencl_") and "FwdDecl" in inner.get("flags", ""):
            return _handle(inner["name"])
        words = []
        while inner.get("tag") in _QUALIFIERS:
            words.append(_QUALIFIERS[inner["tag"]])
            inner = self._debug.node(inner.get("baseType"))
        number = int(node.get("dwarfAddressSpace", -1))
        space = SPIR_SPACES.get(number, "global")
        target = self.of(node.get("baseType"))
        name = " ".join([*([f"__{space}"] if number in (1, 2, 3) else []), *words, target.name + sign])
        return types.Pointer(name, target, space, space == "constant" or self.is_const(node.get("baseType")))

    def _fields(self, node: Node) -> list[types.Field]:
        fields = []
        for member in map(self._debug.node, self._debug.items(node.get("elements"))):
            flags, offset = member.get("flags", ""), int(member.get("offset", 0)) // 8
            if member.get("tag") not in ("DW_TAG_member", "DW_TAG_inheritance") or "StaticMember" in flags:
                continue
            kind = self.of(member.get("baseType"))
            if "BitField" in flags:
                size = (int(member.get("offset", 0)) % 8 + int(member["size"]) + 7) // 8
                kind = types.Opaque(f"{kind.name} : {member['size']}", size)
            if "name" in member:
                fields.append(types.Field(member["name"], kind, offset))
            else:  # a base class, or an anonymous union or struct
                fields += [replace(field, offset=offset + field.offset) for field in types.members(kind)]
        names = [field.name for field in fields]
        return [  # a member may hide one of a base class
            replace(field, name=f"{field.name}@{field.offset}") if field.name in names[i + 1 :] else field
            for i, field in enumerate(fields)
        ]

    def _record(self, node: Node) -> types.Type:
        name, size = self._debug.qualified_name(node) or "struct", int(node.get("size", 0)) // 8
        if "FwdDecl" in node.get("flags", ""):
            return types.Opaque(name, size or 1)
        fields = self._fields(node)
        if not self._debug.declared_at(
            node
        ):  # in C++, our headers make the vector types and half from structs
            if name == "__half":
                return types.Scalar(name, "float16")
            if [field.name for field in fields] in _COMPONENTS and isinstance(fields[0].type, types.Scalar):
                return types.Vector(name, fields[0].type, len(fields), size)
        return simplified(types.Struct(name, tuple(fields), size))
