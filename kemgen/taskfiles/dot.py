"""Reads Graphviz's DOT. A position (`place`) is an offset into the text.

Parser libraries build a tree of the whole file, which is too slow and too large for a dense graph.
Here a list of attributes is a single token, and edges go straight to the collector.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise, product

from kemgen.errors import InputError
from kemgen.taskfiles.keys import Keys
from kemgen.taskfiles.model import MAX_TASKS, UNNAMED, Collector, PlainGraph, Source, shown

_COMMENT = r"//[^\n]*+|\#[^\n]*+|/\*.*?\*/"
_SPACE = rf"\s*+(?:(?:{_COMMENT})\s*+)*+"
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_HTML = r"<(?:[^<>]++|<[^<>]*+>)*+>"
_WORD = r"-?(?:[\w.]++|[^\x00-\x7f\s])++(?:(?<=[\d.][eE])[-+]\d++)?"
_NAME = rf"{_WORD}|{_STRING}(?:\s*+\+\s*+{_STRING})*+|{_HTML}"
_LIST = rf'\[(?:[^][/"<\#]++|{_STRING}|{_HTML}|{_COMMENT}|/(?!\*))*+\]'
_TOKEN = re.compile(rf"{_SPACE}(?:(?P<name>{_NAME})|(?P<list>{_LIST})|(?P<sign>->|--|.|\Z))", re.S)
_ATTRIBUTE = re.compile(rf"{_SPACE}({_NAME}){_SPACE}={_SPACE}({_NAME}){_SPACE}[,;]?", re.S)
_LONE_EDGE = re.compile(
    rf"({_NAME})\s*+->\s*+({_NAME}){_SPACE}({_LIST})?+{_SPACE}(?![-\[:,]);?{_SPACE}", re.S
)
_LIST_END = re.compile(rf"{_SPACE}\]", re.S)
_KEYWORDS = {"digraph", "edge", "graph", "node", "strict", "subgraph"}
_DEEPEST = 100

# Graphviz's own attributes of nodes and edges, which only change the drawing.
_DRAWING = frozenset(
    """
    area arrowhead arrowsize arrowtail class color colorscheme comment constraint decorate dir
    distortion fillcolor fixedsize fontcolor fontname fontsize gradientangle group head_lp headclip
    headlabel headport height href id image imagescale label labelangle labeldistance labelfloat
    labelfontcolor labelfontname labelfontsize labelloc layer len lhead lp ltail margin minlen
    nojustify ordering orientation penwidth peripheries pin pos rects regular samehead sametail
    shape sides skew style tail_lp tailclip taillabel tailport target tooltip url width xlabel xlp
    """.split()  # noqa: SIM905 - a list would take a line for each word
)
_STORED_SCHEDULE = {"processor", "start time", "finish time"}
# daggen and SimGrid call a weight "size".
_TASK = Keys("task", ("weight", "size"), ("stage", "resource"), _DRAWING | _STORED_SCHEDULE)
_EDGE = Keys("edge", ("weight", "size", "delay"), (), _DRAWING)

_Attributes = Mapping[str, str]


def read_dot(source: Source) -> Iterator[PlainGraph]:
    source.line_of = lambda offset: source.text.count("\n", 0, offset) + 1
    tokens = _Tokens(source)
    while tokens.text:
        yield _Digraph(source, tokens).read()
        tokens.skip(";")


def _unquoted(name: str) -> str:
    if name[0] != '"':
        return name
    joined = "".join(part[1:-1] for part in re.findall(_STRING, name, re.S))
    return joined.replace("\\\n", "").replace('\\"', '"')


@lru_cache(maxsize=4096)
def _attributes(text: str) -> _Attributes | None:
    """Parse a list in brackets, or return None if it is malformed."""
    found, offset = {}, 1
    while pair := _ATTRIBUTE.match(text, offset):
        found[_unquoted(pair[1]).lower()] = _unquoted(pair[2])
        offset = pair.end()
    return found if _LIST_END.match(text, offset) else None


class _Tokens:
    """Splits a file into tokens. `text` is the next one, and is empty at the end of the file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.seek(0)

    def seek(self, offset: int) -> None:
        self._rest = _TOKEN.finditer(self._source.text, offset)
        self.advance()

    def advance(self) -> None:
        match = next(self._rest)
        self.kind = kind = match.lastgroup or "sign"
        self.text, self.place = match[kind], match.start(kind)

    def skip(self, word: str) -> bool:
        if self.text.lower() != word:
            return False
        self.advance()
        return True

    def expected(self, what: str) -> InputError:
        found = shown(self.text) if self.text else "the end of the file"
        return self._source.error(self.place, f"expected {what}, but found {found}")

    def name(self) -> str:
        text = self.text
        if self.kind != "name" or text.lower() in _KEYWORDS:
            raise self.expected("a name")
        self.advance()
        return _unquoted(text)

    def attributes(self, defaults: _Attributes, owner: str) -> _Attributes:
        while self.kind == "list":
            if (listed := _attributes(self.text)) is None:
                raise self.expected(f'attributes of {shown(owner)} like [Weight=5, stage="a b"]')
            defaults = {**defaults, **listed} if defaults else listed
            self.advance()
        return defaults


class _Digraph:
    def __init__(self, source: Source, tokens: _Tokens) -> None:
        self._source, self._tokens, self._graph = source, tokens, Collector(source)
        self._nodes: dict[str, tuple[int, _Attributes]] = {}
        self._declared: set[str] = set()
        self._spellings: dict[str, str] = {}  # a node's name by its token

    def read(self) -> PlainGraph:
        tokens, start = self._tokens, self._tokens.place
        tokens.skip("strict")
        if not tokens.skip("digraph"):
            raise tokens.expected("'digraph'")
        operation = tokens.name() if tokens.kind == "name" else ""
        self._block({}, {}, 0)
        for name, (place, found) in self._nodes.items():
            if name in self._declared or _TASK.weight_key(found):
                weight = _TASK.weight(self._source, place, found)
                stage, resource = found.get("stage"), found.get("resource")
                self._graph.task(place, name, weight, stage, resource)
        return self._graph.finish(start, self._source.path.stem, operation or UNNAMED)

    def _block(self, node: _Attributes, edge: _Attributes, depth: int) -> list[str]:
        """Reads from brace to brace, given the default attributes. Returns the nodes inside."""
        tokens = self._tokens
        if depth > _DEEPEST:
            raise self._source.error(tokens.place, "subgraphs are nested too deep")
        if not tokens.skip("{"):
            raise tokens.expected("'{'")
        inside: list[str] = []
        while (word := tokens.text.lower()) != "}":
            if word == ";":
                tokens.advance()
            elif word in ("node", "edge", "graph"):
                tokens.advance()
                node = tokens.attributes(node, word) if word == "node" else node
                edge = tokens.attributes(edge, word) if word == "edge" else edge
                tokens.attributes({}, word)
            elif not word:
                raise tokens.expected("'}'")
            elif depth or not self._lone_edges(edge):
                inside += self._statement(node, edge, depth)
        tokens.advance()
        return list(dict.fromkeys(inside))

    def _lone_edges(self, edge: _Attributes) -> bool:
        """A fast path for the bulk of a large file: single edges between nodes already seen."""
        start = place = self._tokens.place
        known = self._spellings
        while match := _LONE_EDGE.match(self._source.text, place):
            earlier, later, listed = match.groups("[]")
            if earlier not in known or later not in known or (given := _attributes(listed)) is None:
                break
            delay = _EDGE.weight(self._source, place, {**edge, **given} if edge else given)
            self._graph.edge(place, known[earlier], known[later], delay)
            place = match.end()
        self._tokens.seek(place)
        return place > start

    def _statement(self, node: _Attributes, edge: _Attributes, depth: int) -> list[str]:
        tokens, place = self._tokens, self._tokens.place
        named = self._ends(node, edge, depth)
        if tokens.text == "->":
            chain = [named]
            while tokens.text == "->":
                tokens.advance()
                chain.append(self._ends(node, edge, depth))
            given = tokens.attributes(edge, named[0] if named else "edge")
            delay = _EDGE.weight(self._source, place, given)
            for sources, targets in pairwise(chain):
                for earlier, later in product(sources, targets):
                    self._graph.edge(place, earlier, later, delay)
            return [name for names in chain for name in names] if depth else []
        if tokens.text == "--":
            raise tokens.expected("a directed edge, '->'")
        if tokens.kind == "list":
            given = tokens.attributes({}, named[0] if named else "subgraph")
            for name in named:
                first, known = self._nodes[name]
                is_best_place = _TASK.weight_key(given) or name not in self._declared
                self._nodes[name] = place if is_best_place else first, {**known, **given}
        self._declared.update(named)
        return named

    def _ends(self, node: _Attributes, edge: _Attributes, depth: int) -> list[str]:
        """Read one end of an edge and return its nodes. A line like `rankdir=LR` has none."""
        tokens = self._tokens
        if tokens.text == "{" or tokens.skip("subgraph"):
            if tokens.kind == "name":
                tokens.advance()
            return self._block(node, edge, depth + 1)
        names = []
        while True:
            place, spelling, name = tokens.place, tokens.text, tokens.name()
            if tokens.text == "=":
                tokens.advance()
                tokens.name()
                return []
            while tokens.text == ":":  # a port
                tokens.advance()
                tokens.name()
            if name not in self._nodes:
                if len(self._nodes) == MAX_TASKS:
                    raise self._source.too_many("tasks", MAX_TASKS)
                self._nodes[name] = place, node
            names.append(self._spellings.setdefault(spelling, name))
            if tokens.text != ",":
                return names
            tokens.advance()
