"""Finds and reads vector files, so that a damaged one is reported before anything is built.

A file that is named must be readable. In a folder, whatever is not recognisably for a known
scheme is passed over, but a damaged file of a known scheme is still an error: leaving it out
would turn damage into a pass.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kemgen.errors import InputError
from kemgen.files import MEGABYTE, parse_json, read_text
from kemgen.verify import acvp, fourq, json_lists, rsp
from kemgen.verify.acvp import VectorSet
from kemgen.verify.cases import OTHER_SCHEME, Case
from kemgen.verify.look_alikes import identified
from kemgen.verify.schemes import DRAFTS, SCHEMES

LIMIT_BYTES = 64 * MEGABYTE

_JSON_START = re.compile(r'\s*(\{|\[\s*[\[\]{"])')  # an .rsp file may open with [a section]
_ACVP_ALGORITHM = re.compile(rf'"algorithm"\s*:\s*"{acvp.ALGORITHM}"', re.IGNORECASE)
_HALF_NAMES = ("prompt", "expectedResults")


@dataclass(frozen=True)
class VectorFile:
    path: Path
    cases: tuple[Case, ...]
    folder: Path | None = None  # the folder that it was found in, unless it was given by name


def read_vectors(paths: Sequence[Path]) -> list[VectorFile]:
    """The files given by name, then each folder's. A folder without any stands for itself."""
    folders = [path for path in dict.fromkeys(paths) if _is_folder(path)]
    named = {path.absolute(): path for path in paths if path not in folders}
    files = list(_join({path: _read_named(path) for path in named.values()}))
    for folder in folders:
        contents = {path: content for path in _search(folder) if (content := _read_found(path))}
        files += [replace(file, folder=folder) for file in _join(contents)] or [
            VectorFile(folder, (), folder)
        ]
    return files


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error


def _search(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".rsp", ".json") and not path.name.startswith(".")
        if path.is_file()
    )


def _read_named(path: Path) -> VectorSet | list[Case]:
    text = read_text(path, LIMIT_BYTES)
    if "\0" in text:
        raise InputError(f"{path} is not a text file. If it is an archive, unpack it first.")
    if _is_json(text, path):
        return _listed(text, path) or _parse_acvp(text, path)
    cases = rsp.read_rsp(text, path)
    if all(case.scheme == OTHER_SCHEME for case in cases):
        rsp.require_answers(text, path)
    return cases


def _read_found(path: Path) -> VectorSet | list[Case]:
    if path.stat().st_size > LIMIT_BYTES:
        return [Case(OTHER_SCHEME, "the whole file")]  # Classic McEliece's files are this large
    text = read_text(path, LIMIT_BYTES)
    if not _is_json(text, path):
        return rsp.read_rsp(text, path)
    if listed := _listed(text, path):
        return listed
    try:
        content = _parse_acvp(text, path)
    except InputError:
        if _ACVP_ALGORITHM.search(text):
            raise
        return []
    return content if isinstance(content, VectorSet) and content.names_itself else []


def _is_json(text: str, path: Path) -> bool:
    return path.suffix.lower() == ".json" or bool(_JSON_START.match(text))


def _listed(text: str, path: Path) -> list[Case]:
    if fourq.SIGN.search(text):
        return fourq.read_multiples(parse_json(text, path), path)
    return (
        json_lists.read_list(parse_json(text, path), path) if json_lists.SIGN.search(text) else []
    )


def _parse_acvp(text: str, path: Path) -> VectorSet | list[Case]:
    return acvp.parse_vector_set(parse_json(text, path), path) or []


def _join(contents: dict[Path, VectorSet | list[Case]]) -> Iterator[VectorFile]:
    """One VectorFile for each file, or for each prompt with its answers."""
    sets = [content for content in contents.values() if isinstance(content, VectorSet)]
    joined = set()
    for path, content in contents.items():
        if isinstance(content, list):
            yield VectorFile(path, tuple(content))
            continue
        questions, answers = _halves(content, sets)
        if (pair := (questions.path, answers.path)) not in joined:
            joined.add(pair)
            cases = acvp.read_cases(questions, answers)
            yield VectorFile(questions.path, tuple(map(_final_or_draft, cases)))


def _halves(given: VectorSet, others: Sequence[VectorSet]) -> tuple[VectorSet, VectorSet]:
    """(questions, answers). The other half is among the files given, or else lies beside this."""
    if not given.tests or not acvp.is_supported(given) or given.has_questions == given.has_answers:
        return given, given
    own, wanted = _HALF_NAMES if given.has_questions else reversed(_HALF_NAMES)
    name, renamed = re.subn(own, wanted, given.path.name, flags=re.IGNORECASE)
    beside = given.path.with_name(name if renamed else f"{wanted}.json")

    candidates = [other for other in others if other.completes(given)]
    if candidates:
        other = min(candidates, key=lambda c: (c.path != beside, c.path.parent != beside.parent))
    elif beside == given.path or not beside.exists():
        raise InputError(
            f"{given.path} is half of an ACVP vector set. Put its {beside.name} beside it, or "
            "give both files."
        )
    elif isinstance(content := _read_named(beside), VectorSet) and content.completes(given):
        other = content
    else:
        raise InputError(f"{beside} is not the {wanted} of the vector set in {given.path}.")
    return (given, other) if given.has_questions else (other, given)


def _final_or_draft(case: Case) -> Case:
    """ACVP gave a draft standard's vectors the final name. Only key generation differs."""
    if case.scheme not in DRAFTS or "seed" not in case.values:
        return case
    schemes = SCHEMES[case.scheme], DRAFTS[case.scheme]
    return identified([{scheme: replace(case, scheme=scheme.name) for scheme in schemes}])[0]
