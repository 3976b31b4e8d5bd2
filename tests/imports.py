"""The graph of imports between the project's modules, read from their source."""

import ast
from importlib.util import resolve_name

import networkx


def imported_names(text, package=""):
    """Return the dotted name of everything that a module of `package` imports.

    An import inside a function or under TYPE_CHECKING counts, since it ties two modules as well.
    """
    names = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names |= {f"{source}.{alias.name}" for alias in node.names}
    return names


def import_circles(root, packages):
    """Return one circle, such as "a.b -> a.c -> a.b", for each group that imports itself.

    A subpackage counts as one member of its package. So two subpackages may not import each other,
    even through modules that form no circle themselves.
    """
    paths = [path for package in packages for path in sorted((root / package).rglob("*.py"))]
    parts = {path: path.relative_to(root).with_suffix("").parts for path in paths}
    modules = {".".join(one).removesuffix(".__init__"): one for one in parts.values()}
    graph = networkx.DiGraph()
    for path, importer in parts.items():
        for name in sorted(imported_names(path.read_text("utf-8"), ".".join(importer[:-1]))):
            # `from a import b` names either the module a.b or something that a defines.
            imported = modules.get(name) or modules.get(name.rpartition(".")[0])
            if imported and imported != importer:
                same = [a == b for a, b in zip(importer, imported, strict=False)]
                depth = same.index(False) + 1
                graph.add_edge(".".join(importer[:depth]), ".".join(imported[:depth]))
    groups = (group for group in networkx.strongly_connected_components(graph) if len(group) > 1)
    circles = (networkx.find_cycle(graph.subgraph(group), min(group)) for group in groups)
    return sorted(" -> ".join([edges[0][0], *(to for _, to in edges)]) for edges in circles)
