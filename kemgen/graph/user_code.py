"""Running the Python in a user's graph file, so that its errors name the user's own line."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from kemgen.errors import KemgenError
from kemgen.files import MEGABYTE, read_text
from kemgen.graph.builder import Graph
from kemgen.graph.model import GraphError


def graphs_in(path: Path) -> list[Graph]:
    """Run the file, and return the graphs that it leaves in top-level variables and lists."""
    text = read_text(path, 10 * MEGABYTE)
    location = str(path.resolve())
    namespace: dict[str, object] = {"__name__": "__kemgen_graph__", "__file__": location}
    sys.modules["__kemgen_graph__"] = type(sys)("__kemgen_graph__")  # dataclasses look it up
    with running(path):
        exec(compile(text, location, "exec"), namespace)
    values = [v for top in namespace.values() for v in (top if isinstance(top, list) else [top])]
    return list({id(graph): graph for graph in values if isinstance(graph, Graph)}.values())


@contextmanager
def running(path: Path) -> Iterator[None]:
    """Let the file's code import its neighbours, and keep what it prints out of our own output."""
    location = str(path.resolve())
    try:
        with _importing_from(path.resolve().parent), redirect_stdout(sys.stderr):
            yield
    except KemgenError:
        raise
    except SyntaxError as error:
        raise GraphError(f"{path}:{error.lineno}: {error.msg}.") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f":{f.lineno}" for f in reversed(frames) if f.filename == location), "")
        raise GraphError(f"{path}{line}: {type(error).__name__}: {error}") from error


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """The folder's modules are forgotten afterwards, as another folder's may share their names."""
    known = {name.partition(".")[0] for name in sys.modules}
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in list(sys.modules):
            top = name.partition(".")[0]
            if top not in known and ((folder / top).is_dir() or (folder / f"{top}.py").is_file()):
                del sys.modules[name]
