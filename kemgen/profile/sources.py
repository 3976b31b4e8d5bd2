"""Finding the C and assembly that a function can reach, without a compiler.

Each file is cut into its top-level definitions. A function reaches every definition whose name it
mentions, and so on from there. Stack depths rely on the result, so every doubt is settled by taking
more: a definition whose name is unclear is reached from anywhere in its file, or from anywhere at
all if it is in a header.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_COMMENT_OR_STRING = re.compile(rf"/\*.*?\*/|//[^\n]*|({_STRING})", re.DOTALL)
_PUNCTUATION = re.compile(rf"{_STRING}|[][(){{}};]")
_DIRECTIVE = re.compile(r"#\s*(\w*)\s*(\w*)")
_WORD = re.compile(r"\b[A-Za-z_]\w*")
_DECLARED = re.compile(r"(\w+) ?[(\[=,;]")
_ATTRIBUTE = re.compile(r"__attribute__ ?\(\)")
_UNCLEAR = re.compile(r"\(\) ?[(\[]|\b(enum|struct|union)\b[^()]*\{")
_EXPORTED = re.compile(r"^\.globa?l (\w+)$", re.MULTILINE)

Macros = frozenset[tuple[str, bool]]  # each with whether the build defines it


@dataclass(frozen=True)
class Definition:
    text: str  # with the conditions around it, and without comments or layout
    names: frozenset[str]  # empty if they are unclear
    mentions: frozenset[str]
    is_prototype: bool = False


class Sources:
    """Files that are compiled together, by name."""

    def __init__(self, texts: Mapping[str, str], macros: Macros) -> None:
        self._files = {name: _definitions(name, texts[name], macros) for name in sorted(texts)}
        self._places: dict[str, list[tuple[str, Definition]]] = defaultdict(list)
        for file, definitions in self._files.items():
            for definition in definitions:
                for name in definition.names:
                    self._places[name].append((file, definition))

    def whole(self) -> list[str]:
        return [one.text for definitions in self._files.values() for one in definitions]

    def reached_from(self, names: Iterable[str]) -> list[str] | None:
        """Returns None if the code may call a function that is not plainly defined here."""
        reached: set[Definition] = set()
        seen = set(names)
        if not seen <= self._places.keys():
            return None
        unread = [place for name in seen for place in self._places[name]]
        for header in (file for file in self._files if file.endswith(".h")):
            unread += self._unclear(header)
        while unread:
            file, definition = unread.pop()
            if definition in reached and file in seen:
                continue
            if "##" in definition.text or self._lacks_body(definition):
                return None
            reached.add(definition)
            unread += [] if file in seen else self._unclear(file)
            for name in definition.mentions - seen:
                unread += self._places.get(name, ())
            seen |= {file, *definition.mentions}
        return [one.text for some in self._files.values() for one in some if one in reached]

    def defined(self, names: Iterable[str]) -> set[str]:
        return self._places.keys() & names

    def _unclear(self, file: str) -> list[tuple[str, Definition]]:
        return [(file, one) for one in self._files[file] if not one.names]

    def _lacks_body(self, definition: Definition) -> bool:
        return definition.is_prototype and any(
            all(other.is_prototype for _, other in self._places[name]) for name in definition.names
        )


def plain_lines(text: str) -> list[str]:
    """The lines without comments or indentation. Continued lines are joined."""
    code = _COMMENT_OR_STRING.sub(lambda found: found[1] or " ", text.replace("\\\n", ""))
    return [" ".join(words) for line in code.split("\n") if (words := line.split())]


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


def _definitions(name: str, text: str, macros: Macros) -> tuple[Definition, ...]:
    if name.endswith(".S"):
        return (_assembly(text),)
    return _c_definitions(text, frozenset(one for one in macros if one[0] in text))


@lru_cache(maxsize=512)
def _assembly(text: str) -> Definition:
    code = "\n".join(plain_lines(text))
    return Definition(code, frozenset(_EXPORTED.findall(code)), words_in(code))


@lru_cache(maxsize=512)
def _c_definitions(text: str, macros: Macros) -> tuple[Definition, ...]:
    """The outline of a definition is its text with every bracket emptied."""
    found: list[Definition] = []
    lines: list[str] = []
    around: list[str] = []
    outline, depth = "", 0
    for line, conditions in _compiled_lines(plain_lines(text), dict(macros)):
        if directive := _DIRECTIVE.match(line):
            if directive[1] in ("define", "undef"):
                found.append(_definition([*conditions, line], {directive[2]}))
            elif lines:
                lines.append(line)
            elif not re.match("if|el|endif|include", directive[1]):
                found.append(_definition([*conditions, line], ()))
            continue
        around = around if lines else conditions
        lines.append(line)
        position = 0
        for mark in _PUNCTUATION.finditer(line):
            outline += line[position : mark.end()] if depth == 0 else ""
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            outline += mark[0] if depth == 0 and mark[0] in ")]}" else ""
            position = mark.end()
        outline += f"{line[position:]} " if depth == 0 else ""
        if depth < 0:  # branches of a conditional close the same bracket
            return (_definition(plain_lines(text), ()),)
        if depth == 0 and re.search(r"(;|\) ?\{\}) $", outline):
            found.append(_named([*around, *lines], _ATTRIBUTE.sub("", outline).strip()))
            lines, outline = [], ""
    return (*found, _definition([*around, *lines], ())) if lines else tuple(found)


def _compiled_lines(
    lines: Iterable[str], macros: Mapping[str, bool]
) -> Iterator[tuple[str, list[str]]]:
    """Each line with the conditions around it. An #ifdef of a known macro keeps one branch."""
    stack: list[bool | str] = []  # whether the branch is taken, or else its directives so far
    for line in lines:
        directive = _DIRECTIVE.match(line)
        word, name = directive.groups() if directive else ("", "")
        innermost = stack[-1] if stack else ""
        if word in ("ifdef", "ifndef") and name in macros:
            stack.append(macros[name] == (word == "ifdef"))
            continue
        if word.startswith("if"):
            stack.append(line)
        elif word == "endif" and stack:
            if isinstance(stack.pop(), bool):
                continue
        elif word == "else" and isinstance(innermost, bool):
            stack[-1] = not innermost
            continue
        elif word.startswith("el") and stack:
            stack[-1] = f"{innermost} {line}"
        if False not in stack:
            yield line, [one for one in stack if isinstance(one, str)]


def _named(lines: list[str], outline: str) -> Definition:
    """A name in capitals, or one with no type before it, is a macro that may define anything."""
    names = _DECLARED.findall(outline)
    if _UNCLEAR.search(outline) or _DECLARED.match(outline) or any(map(str.isupper, names)):
        return _definition(lines, ())
    is_prototype = outline.startswith("extern ") or bool(re.fullmatch(r"[^={]*\(\) ?;", outline))
    return _definition(lines, names, is_prototype and not outline.endswith("}"))


def _definition(lines: list[str], names: Iterable[str], is_prototype: bool = False) -> Definition:
    text = " ".join(lines)
    return Definition(text, frozenset(names), words_in(text), is_prototype)
