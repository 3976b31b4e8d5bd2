"""Writes kemgen/profile/format_1.xz from the release that wrote profiles of format 1.

    mkdir /tmp/release && git archive d0d52cd | tar -x -C /tmp/release
    python scripts/describe_format_1.py /tmp/release

The file depends on how `calls_in` writes a call, so run this again if that changes.
"""

import json
import lzma
import re
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

ROOT, RELEASE = Path(__file__).resolve().parents[1], Path(sys.argv[1]).resolve()


def text_of(path):
    """Without what a fingerprint ignores, but with the line ends that the preprocessor needs."""
    lines = re.sub(r"/\*.*?\*/", " ", path.read_text("utf-8"), flags=re.DOTALL).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip()) + "\n"


def texts_in(folder):
    return {path.name: text_of(path) for path in sorted(folder.iterdir()) if path.is_file()}


def todays_functions():
    """Imports today's package, takes two functions from it, and makes way for the release's."""
    sys.path.insert(0, str(ROOT))
    from kemgen.profile import code
    from kemgen.targets.engine_costs import engine_figures

    for name in [name for name in sys.modules if name.split(".")[0] in ("kemgen", "graphs")]:
        del sys.modules[name]
    sys.path[0] = str(RELEASE)
    from kemgen.graph import model
    from kemgen.profile.timed import timed_scheme

    code.Phase, code.Slice, code.timed_scheme = model.Phase, model.Slice, timed_scheme
    return code.calls_in, engine_figures


def main():
    calls_in, engine_figures = todays_functions()
    from kemgen.profile.fingerprint import fingerprint

    from kemgen.errors import KemgenError
    from kemgen.graph.catalogue import load_scheme, scheme_names
    from kemgen.plan.fitted import fitted_to
    from kemgen.targets.description import load_target, target_names

    targets, schemes, calls, libraries = {}, {}, {}, {}
    for target in map(load_target, target_names()):
        figures = asdict(target.timing) | asdict(target.sync) | engine_figures(dict(target.engines))
        timing = {name: value for name, value in figures.items() if value}
        targets[target.name] = {"isa": target.isa, "timing": timing, "fingerprints": {}}
        for name in scheme_names():
            with suppress(KemgenError):  # the scheme does not fit this chip
                scheme = fitted_to(load_scheme(name), target)
                targets[target.name]["fingerprints"][name] = fingerprint(scheme, target.isa)
                for operation, task, (kernel, files, arguments) in calls_in(scheme):
                    library = libraries.setdefault(files, len(libraries))
                    number = calls.setdefault((kernel, library, arguments), len(calls))
                    schemes.setdefault(name, {}).setdefault(operation, {}).setdefault(task, number)
    kernels = RELEASE / "templates" / "kernels"
    described = {
        "runtime": text_of(RELEASE / "templates" / "runtime" / "runtime.c"),
        "c": texts_in(kernels),
        "assembly": {one.name: texts_in(one) for one in sorted(kernels.iterdir()) if one.is_dir()},
        "targets": targets,
        "schemes": schemes,
        "calls": list(calls),
        "libraries": list(libraries),
    }
    packed = lzma.compress(json.dumps(described).encode(), preset=6 | lzma.PRESET_EXTREME)
    (ROOT / "kemgen" / "profile" / "format_1.xz").write_bytes(packed)


main()
