"""Stopping a piece of work just before any one of its changes to the file system."""

import errno
import os
import signal
import sys
import warnings

from kemgen.errors import KemgenError

WAYS = ("SIGINT", "SIGTERM", "SIGKILL", "full disk")
_FINISHED, _STOPPED = 10, 11


def _is_change(event, arguments, way):
    if event == "open":
        return bool(arguments[2] & os.O_CREAT)
    # A full disk lets files be removed.
    removals = () if way == "full disk" else ("os.remove", "os.rmdir")
    return event in ("os.rename", "os.mkdir", *removals)


def _stop_at(point, way, work):
    changes = 0

    def watch(event, arguments):
        nonlocal changes
        if _is_change(event, arguments, way):
            changes += 1
            if way == "full disk" and changes > point:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            if changes == point + 1:
                signal.raise_signal(getattr(signal, way))

    sys.addaudithook(watch)
    try:
        work()
    except (KeyboardInterrupt, KemgenError):
        if changes <= point:
            raise
    return _STOPPED if changes > point else _FINISHED


def interrupted(work, point, way):
    """Lets `work` make `point` changes in a child process, and says whether it was stopped."""
    with warnings.catch_warnings(action="ignore"):  # of threads, which the child does not need
        child = os.fork()
    if child == 0:
        status = 1
        try:
            status = _stop_at(point, way, work)
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (_FINISHED, _STOPPED, -signal.SIGTERM, -signal.SIGKILL)
    return status != _FINISHED
