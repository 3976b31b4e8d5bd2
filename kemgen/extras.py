"""The heavy packages, which are installed only when they are asked for."""

from importlib.util import find_spec

SOLVER_USE = "the bounds and proofs of `optimal`"


def install_command(extra: str) -> str:
    return f'pip install "kemgen[{extra}]"'


def has_solver() -> bool:
    return find_spec("ortools") is not None
