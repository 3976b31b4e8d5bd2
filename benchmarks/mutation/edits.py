"""Small edits to C and Xtensa assembly, and a sample of them that favours no file and no kind.

Each line that can be edited is equally likely, then each kind of edit that fits it, then each place
in it. Whether a line is drawn depends only on the seed and its own text, so a change elsewhere in
the component leaves the rest of the sample as it was.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_NUMBER = re.compile(r"(?<![\w.])(0[xX][\da-fA-F]+|\d+)(?=[uUlL]*\b)(?!\.)")
_STATEMENT = re.compile(r"\s+(?!return\b|const\b|static\b)[\w*(][^{}]*;\s*")
_CONDITION = re.compile(r"\b(?:if|while) \((.*)\) \{")
_SYNC = re.compile(r"\s+kemgen_(?:give|take)\(")
_INSTRUCTION = re.compile(r"\s+([a-z]\w*)\b")
_REGISTER = re.compile(r"\ba(\d+)\b")

_BINARY = """+ -   - +   * +   / *   % /   < <=   <= <   > >=   >= >   == !=   != ==   && ||
    || &&   & |   | &   ^ |   << >>   >> <<   += -=   -= +=   |= =   ^= =   &= ="""
_INSTRUCTIONS = """add sub  sub add  and or  or xor  xor or  addx2 addx4  addx4 addx2  slli srli
    srli slli  srai srli  maxu minu  minu maxu  mull muluh  muluh mull  mulsh muluh  l16ui l16si
    l32i l16ui  s32i s16i  s16i s8i  l8ui l16ui  loopnez loop  beqz bnez  bnez beqz  bltu bgeu
    bgeu bltu  beq bne  bne beq"""


def _pairs(text: str) -> dict[str, str]:
    """Read words in pairs, each a token and its replacement."""
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_OPCODES = _pairs(_INSTRUCTIONS)
_OPERATORS = {f" {old} ": f" {new} " for old, new in _pairs(_BINARY).items()}
_OPERATORS |= _pairs("++ --  -- ++  true false  false true") | {"(!": "(", " !k": " k", "~": ""}


@dataclass(frozen=True)
class Edit:
    kind: str
    lines: tuple[str, ...]  # they replace as many lines, from the line's own on


@dataclass(frozen=True)
class Line:
    file: str
    index: int
    text: str  # without comments
    occurrence: int  # among the file's lines of the same text
    edits: tuple[Edit, ...]  # the first that compiles is the one to make

    @property
    def name(self) -> str:
        return f"{self.file}: {' '.join(self.text.split())} #{self.occurrence}"

    def edited(self, files: Mapping[str, str], edit: Edit) -> dict[str, str]:
        lines, code = files[self.file].splitlines(), _code(files[self.file])
        for at, new in enumerate(edit.lines, self.index):
            ending = lines[at].removeprefix(code[at].rstrip())  # its comment, which may go on
            lines[at] = new.rstrip() + (ending if ending != lines[at] else "")
        return {**files, self.file: "\n".join(lines) + "\n"}


def sample(files: Mapping[str, str], seed: int) -> list[Line]:
    """Every line of the library that can be edited, in the seed's order."""

    def luck(*parts: object) -> bytes:
        return sha256(repr((seed, *parts)).encode()).digest()

    found = []
    for file, text in files.items():
        if file.startswith(("src/", "include/")) and file.endswith((".c", ".h", ".S")):
            lines, seen = _code(text), Counter[str]()
            for index, line in enumerate(lines):
                words = " ".join(line.split())
                seen[words] += 1
                own = file, words, seen[words]
                make = _assembly_edits if file.endswith(".S") else _c_edits
                edits = list(make(line, lines[index + 1 : index + 2]))
                order = {e: (luck(own, e.kind), luck(own, n)) for n, e in enumerate(edits)}
                if edits:
                    shuffled = tuple(sorted(edits, key=order.__getitem__))
                    found.append((luck(own), Line(file, index, line, seen[words], shuffled)))
    return [line for _, line in sorted(found, key=lambda pair: pair[0])]


def _code(text: str) -> list[str]:
    """Return the lines of a source, with its comments blanked."""
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text).splitlines()


def _replaced(line: str, span: tuple[int, int], new: str) -> tuple[str]:
    return (line[: span[0]] + new + line[span[1] :],)


def _numbers(line: str, steps: tuple[int, ...]) -> Iterator[Edit]:
    for number in _NUMBER.finditer(line):
        is_hex = number[0].lower().startswith("0x")
        for value in (int(number[0], 16 if is_hex else 10) + step for step in steps):
            if value >= 0:
                text = hex(value) if is_hex else str(value)
                yield Edit("number", _replaced(line, number.span(), text))


def _c_edits(line: str, following: list[str]) -> Iterator[Edit]:
    if line.startswith(("#include", "#error")):
        return
    yield from _numbers(line, (-1, 1))
    for old, new in _OPERATORS.items():
        for found in re.finditer(re.escape(old), line):
            yield Edit("operator", _replaced(line, found.span(), new))
    if condition := _CONDITION.search(line):
        yield Edit("condition", _replaced(line, condition.span(1), "0"))
    if _STATEMENT.fullmatch(line):
        yield Edit("deletion", ("",))
        if following and (_SYNC.match(line) or _SYNC.match(following[0])):
            yield Edit("order", (following[0], line))


def _assembly_edits(line: str, following: list[str]) -> Iterator[Edit]:
    """Yield edits of an instruction. An offset moves by the size of its access, to stay aligned."""
    if line.lstrip().startswith((".word", ".short", ".byte", ".long", ".literal ")):
        yield from _numbers(line, (-1, 1))
    elif instruction := _INSTRUCTION.match(line):
        opcode = instruction[1]
        step = {"l32i": 4, "s32i": 4, "l16ui": 2, "l16si": 2, "s16i": 2, "entry": 16}.get(opcode, 1)
        yield from _numbers(line, (-step, step))
        yield Edit("deletion", ("",))
        if opcode in _OPCODES:
            yield Edit("operator", _replaced(line, instruction.span(1), _OPCODES[opcode]))
        for register in _REGISTER.finditer(line):
            other = f"a{(int(register[1]) - 1) % 14 + 2}"  # the next of a2 to a15
            yield Edit("register", _replaced(line, register.span(), other))
