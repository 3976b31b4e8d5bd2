"""Headless Chromium and Firefox, and a server on this machine that a page reports back to."""

import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from kemgen.errors import CheckError, ToolError

BROWSERS = {
    "Chromium": ("chromium", "chromium-browser", "google-chrome"),
    "Firefox": ("firefox-esr", "firefox"),
}

# Both browsers are set to make no requests of their own, and to resolve no host name.
_CHROMIUM_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
)
_FIREFOX_PREFERENCES = {
    "browser.aboutwelcome.enabled": False,
    "browser.newtabpage.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.max_script_run_time": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


def executable(browser: str) -> str:
    for name in BROWSERS[browser]:
        if path := shutil.which(name):
            return path
    raise ToolError(f"{browser} was not found: sudo apt-get install {BROWSERS[browser][0]}")


@contextmanager
def visiting(browser: str, url: str, *flags: str) -> Iterator[None]:
    """Keep the page open in a new browser profile until the block ends."""
    with tempfile.TemporaryDirectory(prefix="kemgen-", ignore_cleanup_errors=True) as profile:
        command = [executable(browser), "--headless", *_options(browser, profile), *flags, url]
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(
            command,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            env={**os.environ, "HOME": profile, "TMPDIR": profile},
            start_new_session=True,
        )
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _options(browser: str, profile: str) -> list[str]:
    if browser == "Chromium":
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # or it would not start
        return [*_CHROMIUM_FLAGS, *as_root, f"--user-data-dir={profile}"]
    lines = (f'user_pref("{k}", {json.dumps(v)});\n' for k, v in _FIREFOX_PREFERENCES.items())
    Path(profile, "user.js").write_text("".join(lines))
    return ["--no-remote", "--profile", profile]


def report_of(browser: str, root: Path, page: str, *flags: str, seconds: float = 180) -> Any:
    """Serve `root`, open the page, and return the JSON that it posts. Raise if that is an error."""
    reports: queue.SimpleQueue[Any] = queue.SimpleQueue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self) -> None:
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def end_headers(self) -> None:
            # Only an isolated page gets a clock that is finer than a millisecond.
            self.send_header("Cross-Origin-Opener-Policy", "same-origin")
            self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
            super().end_headers()

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with visiting(browser, f"http://127.0.0.1:{server.server_port}/{page}", *flags):
                report = reports.get(timeout=seconds)
        except queue.Empty:
            raise CheckError(f"{page} reported nothing from {browser} in {seconds:g} s.") from None
        finally:
            server.shutdown()
    if "error" in report:
        raise CheckError(f"{page} failed in {browser}: {report['error']}")
    return report
