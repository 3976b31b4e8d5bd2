"""A board's serial port, as a transport."""

import time

from kemgen.errors import LinkError

BAUD = 460_800  # as in firmware_host/sdkconfig.defaults
PATIENCE_SECONDS = 3.0

_BITS_PER_BYTE = 10
_POLL_SECONDS = 0.05


class Silence(Exception):
    """No line came in time, though one still may."""


class SerialPort:
    def __init__(self, device: str) -> None:
        import serial

        self._device = device
        self._unread = bytearray()
        self._deadline = 0.0
        self._port = serial.Serial(
            baudrate=BAUD, timeout=_POLL_SECONDS, write_timeout=10, exclusive=True
        )
        self._port.port = device
        self._port.dtr = self._port.rts = False  # on most boards these drive reset and boot mode
        try:
            self._port.open()
        except (OSError, ValueError) as error:
            raise LinkError(f"cannot open the port {device}: {_why_not(error)}") from error

    def send(self, line: str, work_seconds: float = 0) -> None:
        """The answer's time runs from here, so that a board which only babbles is silent too."""
        try:
            self._port.write(f"\n{line}\n".encode())  # the first ends any half-received line
        except OSError as error:
            raise self._lost() from error
        self._deadline = time.monotonic() + _seconds(len(line)) + work_seconds + PATIENCE_SECONDS

    def receive(self) -> str:
        while b"\n" not in self._unread:
            if time.monotonic() > self._deadline + min(_seconds(len(self._unread)), 10):
                raise Silence
            try:
                self._unread += self._port.read(self._port.in_waiting or 1)
            except OSError as error:
                raise self._lost() from error
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode(errors="replace").rstrip("\r")

    def hurry(self) -> None:
        """An answer is now unlikely, so wait for it only briefly."""
        self._deadline = min(self._deadline, time.monotonic() + PATIENCE_SECONDS / 10)

    def close(self) -> None:
        self._port.close()

    def _lost(self) -> LinkError:
        return LinkError(f"lost the port {self._device}. Check the cable, and run this again.")


def _seconds(byte_count: int) -> float:
    return byte_count * _BITS_PER_BYTE / BAUD


def _why_not(error: Exception) -> str:
    from serial.tools.list_ports import comports

    text = str(error)
    if "Permission denied" in text:
        return "permission is denied. On Linux, join the group that owns it, such as dialout."
    if any(sign in text for sign in ("lock", "busy", "Access is denied")):
        return "another program is using it. Close any serial monitor."
    found = ", ".join(sorted(port.device for port in comports())) or "none"
    return f"no serial port has that name. Ports found: {found}."
