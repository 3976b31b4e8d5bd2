"""Output that outlives its reader, so that `| head` changes neither the work nor the status."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def _forgiving(stream: TextIO) -> TextIO:
    try:
        if stream.isatty() or stream.seekable():
            return stream
        stream.flush()
        pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    except (AttributeError, OSError, ValueError):  # it is absent, closed, or no file
        return stream
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True)


@contextmanager
def forgiving_pipes() -> Iterator[None]:
    with redirect_stdout(_forgiving(sys.stdout)), redirect_stderr(_forgiving(sys.stderr)):
        yield
