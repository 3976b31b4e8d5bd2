import json
import shutil
import subprocess
from pathlib import Path

from benchmarks import browsers
from benchmarks.common import kemgen
from benchmarks.npm import npm
from kemgen.emit.manifest import load_manifest
from kemgen.errors import ToolError
from kemgen.kinds.kem.references import SCHEMES
from kemgen.targets.transports import node
from tests.support import missing_tool, target_with_compiler

HERE = Path(__file__).parent


def needing(find, *arguments):
    try:
        return find(*arguments)
    except ToolError as error:
        missing_tool(str(error))


def scheduled(folder, *arguments):
    target_with_compiler("wasm")
    needing(node.version)
    kemgen(folder, "schedule", *arguments, "--target", "wasm")
    return folder / "generated" / "wasm"


def independent_vector(scheme):
    kem = SCHEMES[scheme]
    seed, m = kem.draw_inputs(lambda size: bytes(range(1, size + 1)))
    ek, dk = kem.keygen(seed)
    ct, ss = kem.encaps(ek, m)
    return scheme, {"seed": seed, "m": m, "ek": ek, "dk": dk, "ct": ct, "ss": ss}


def site_with(package, folder, vectors=()):
    """A project that has installed the packed package, and holds the scenarios."""
    shutil.copytree(HERE / "site", folder, dirs_exist_ok=True)
    tarball = needing(npm, folder, "pack", package).split()[-1]
    npm(folder, "install", "--offline", "--no-package-lock", f"./{tarball}")
    vectors = [*map(independent_vector, load_manifest(package).schemes), *vectors]
    listed = [{"scheme": s} | {k: v.hex() for k, v in values.items()} for s, values in vectors]
    (folder / "vectors.json").write_text(json.dumps(listed))
    return folder


def in_node(site, *flags):
    return json.loads(subprocess.check_output(["node", *flags, "node.js"], cwd=site))


def in_browser(browser, root, page, *flags):
    needing(browsers.executable, browser)
    return browsers.report_of(browser, root, page, *flags)


def failures(report):
    assert len(report["scenarios"]) == 9
    return {name: fault for name, fault in report["scenarios"].items() if fault}
