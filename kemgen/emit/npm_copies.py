"""Two copies of an npm package's lib/, for tools under which it cannot find its .wasm files.

lib/embedded/ holds each module as base64 in the JavaScript, for bundlers that do not follow
`import.meta.url`, such as esbuild. lib/commonjs/ is the same for `require`, which Jest uses.
Both are derived from lib/, so that the package's logic is written once.
"""

import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import PurePosixPath

from kemgen.files import as_bytes

_ORIGINAL = re.compile(r"lib/((schemes/)?[^/]+\.(js|d\.ts))")
_MODULE_ADDRESS = re.compile(r'new URL\("\./([^"]+\.wasm)", import\.meta\.url\)')
_DECLARED_EXPORT = re.compile(r"(?m)^export ((?:class|const|async function) (\w+))")

# These are all the other forms of import and export that templates/formats/npm uses.
_AS_REQUIRE = (
    (r'(?m)^import (\{[^}]*\}) from ("[^"]+");', r"const \1 = require(\2);"),
    (r'(?m)^export \* from ("[^"]+");', r"Object.assign(exports, require(\1));"),
    (r'=> import\(("[^"]+")\)', r"=> Promise.resolve().then(() => require(\1))"),
)


def copies_of(files: Mapping[str, str | bytes]) -> dict[str, str]:
    """The files to add to a package whose `files` include its built modules."""
    copies = {"lib/commonjs/package.json": '{ "type": "commonjs" }\n'}
    for name, content in files.items():
        if (original := _ORIGINAL.fullmatch(name)) and isinstance(content, str):
            embedded = _with_modules_inside(content, PurePosixPath(name).parent, files)
            copies[f"lib/embedded/{original[1]}"] = embedded
            copies[f"lib/commonjs/{original[1]}"] = (
                _as_commonjs(embedded) if name.endswith(".js") else embedded
            )
    return copies


def _with_modules_inside(text: str, folder: PurePosixPath, files: Mapping[str, str | bytes]) -> str:
    def literal(address: re.Match[str]) -> str:
        encoded = b64encode(as_bytes(files[str(folder / address[1])])).decode()
        return f'Uint8Array.from(atob("{encoded}"), (one) => one.charCodeAt(0))'

    return _MODULE_ADDRESS.sub(literal, text)


def _as_commonjs(text: str) -> str:
    exported = ", ".join(name for _, name in _DECLARED_EXPORT.findall(text))
    text = _DECLARED_EXPORT.sub(r"\1", text)
    for pattern, replacement in _AS_REQUIRE:
        text = re.sub(pattern, replacement, text)
    return f'"use strict";\n{text}\nObject.assign(exports, {{ {exported} }});\n'
