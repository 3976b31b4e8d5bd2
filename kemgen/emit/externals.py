"""Finding the external symbols that a user's sources define, without compiling them."""

import re
from collections.abc import Iterator

import tree_sitter_c
from tree_sitter import Language, Node, Parser

from kemgen.files import encode_text

_EXPORTED = re.compile(r"^\s*\.globa?l\s+([A-Za-z_]\w*)", re.MULTILINE | re.ASCII)
_WRAPPERS = ("preproc_", "linkage_specification", "declaration_list", "ERROR")


def defined_in(file_name: str, text: str) -> set[str]:
    """Give the functions and variables of a C or assembly file, in all branches of its #ifs."""
    if file_name.endswith(".S"):
        return set(_EXPORTED.findall(text))
    tree = Parser(Language(tree_sitter_c.language())).parse(encode_text(text))
    return set(_definitions(tree.root_node))


def _definitions(parent: Node) -> Iterator[str]:
    for node in parent.named_children:
        if node.type.startswith(_WRAPPERS):
            yield from _definitions(node)
        storage = {one.text for one in node.children if one.type == "storage_class_specifier"}
        if node.type not in ("function_definition", "declaration") or b"static" in storage:
            continue
        for declarator in node.children_by_field_name("declarator"):
            name, is_function = _declared(declarator)
            has_value = node.type == "function_definition" or declarator.type == "init_declarator"
            if name and (has_value or not (is_function or b"extern" in storage)):
                yield name


def _declared(declarator: Node) -> tuple[str, bool]:
    """Give the name within a declarator, and whether it is a function's."""
    node, nearest = declarator, ""
    while node.type != "identifier":
        nearest = nearest if node.type == "parenthesized_declarator" else node.type
        inner = node.child_by_field_name("declarator") or next(iter(node.named_children), None)
        if inner is None:
            return "", False
        node = inner
    return (node.text or b"").decode(), nearest == "function_declarator"
