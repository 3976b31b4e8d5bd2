"""Firmware that runs as a process on this machine."""

import queue
import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from kemgen.errors import CheckError, ToolError
from kemgen.targets.description import Target
from kemgen.targets.transports import Patience, Transport

TOOL = None

_PATIENCE_SECONDS = 120
_EXIT_SECONDS = 5
_SHOWN_LINES = 40


def start(target: Target, image: Path, patience: Patience) -> Transport:
    return HostProcess(image, patience.seconds or _PATIENCE_SECONDS)


class HostProcess:
    """Firmware as a child process. A thread serves each pipe, so a full one never blocks us."""

    def __init__(
        self, program: Path | Sequence[str | Path], patience_seconds: float = _PATIENCE_SECONDS
    ) -> None:
        pipe, command = subprocess.PIPE, [program] if isinstance(program, Path) else program
        try:
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise ToolError(f"cannot run {command[0]}: {error.strerror}.") from error
        self._patience_seconds = patience_seconds
        self._unsent: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._unread: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._complaints: list[str] = []
        _serve(self._process.stdin, self._feed)
        _serve(self._process.stdout, self._collect)
        self._listener = _serve(self._process.stderr, self._listen)

    def send(self, line: str) -> None:
        self._unsent.put(f"{line}\n".encode())

    def receive(self) -> str:
        try:
            line = self._unread.get(timeout=self._patience_seconds)
        except queue.Empty:
            self._process.kill()
            raise CheckError(
                f"the firmware gave no answer in {self._patience_seconds:g} seconds: "
                "it is deadlocked, or in an endless loop."
            ) from None
        if line is None:
            self._unread.put(None)
            raise CheckError(self._cause_of_death())
        return line

    def close(self) -> None:
        self._unsent.put(None)
        self._process.kill()
        self._process.wait()

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        self.close()
        self._listener.join(_EXIT_SECONDS)
        status = self._process.returncode
        how = f"exited with status {status}"
        if status < 0:
            how = f"died of signal {-status} ({signal.strsignal(-status)})"
        return "\n".join([f"the firmware {how}.", *self._complaints[:_SHOWN_LINES]])

    def _feed(self, pipe: IO[bytes]) -> None:
        for data in iter(self._unsent.get, None):
            pipe.write(data)
            pipe.flush()

    def _collect(self, pipe: IO[bytes]) -> None:
        for line in pipe:
            if line.endswith(b"\n"):
                self._unread.put(_text(line))
        self._unread.put(None)

    def _listen(self, pipe: IO[bytes]) -> None:
        self._complaints += map(_text, pipe)


def _serve(pipe: IO[bytes] | None, serve: Callable[[IO[bytes]], None]) -> threading.Thread:
    def until_closed() -> None:
        assert pipe is not None
        with suppress(OSError), pipe:  # `receive` reports the death that breaks a pipe
            serve(pipe)

    thread = threading.Thread(target=until_closed, daemon=True)
    thread.start()
    return thread


def _text(line: bytes) -> str:
    return line.decode(errors="replace").rstrip("\r\n")
