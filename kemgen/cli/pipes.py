"""Standard output and standard error that fail without a traceback.

A reader that leaves, as in `| head`, changes neither the work nor the status. Any other failure of
standard output, such as a full disk, loses results, so the command ends by saying so.
"""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from kemgen.errors import InputError


class _Sink(io.FileIO):
    """A stream that drops what it cannot write, and adds the error to `failures`."""

    def __init__(self, descriptor: int, failures: list[OSError]) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._failures = failures

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            pass
        except OSError as error:
            self._failures.append(error)
        return len(data)


def _guarded(stream: TextIO | None, failures: list[OSError]) -> TextIO:
    if stream is None:  # closed at the start, so use a descriptor on which every write fails
        descriptor, encoding, errors = os.open(os.devnull, os.O_RDONLY), "utf-8", None
    else:
        try:
            if stream.isatty():
                return stream
            stream.flush()
            descriptor, encoding, errors = stream.fileno(), stream.encoding, stream.errors
        except (OSError, ValueError):  # the stream has no file descriptor
            return stream
    buffered = io.BufferedWriter(_Sink(descriptor, failures))
    return io.TextIOWrapper(buffered, encoding, errors, line_buffering=True)


@contextmanager
def guarded_output() -> Iterator[None]:
    failures: list[OSError] = []
    with redirect_stdout(_guarded(sys.stdout, failures)), redirect_stderr(_guarded(sys.stderr, [])):
        try:
            yield
        finally:
            sys.stdout.flush()
            if failures:
                print(f"kemgen: cannot write the output: {failures[0].strerror}.", file=sys.stderr)
                sys.exit(InputError.exit_status)
