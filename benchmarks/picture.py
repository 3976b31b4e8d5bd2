"""Draws the README's timeline again, from the shipped plan: python -m benchmarks.picture"""

from dataclasses import replace

from benchmarks.common import ROOT
from kemgen.files import write_files
from kemgen.graph.catalogue import load_scheme
from kemgen.plan.model import Case
from kemgen.plan.request import Request
from kemgen.report.exports import as_svg
from kemgen.report.findings import Findings
from kemgen.run.profiles import profile_for
from kemgen.stored.plans import best_known
from kemgen.targets.description import load_target

PATH = ROOT / "docs" / "timeline.svg"


def picture() -> str:
    scheme, target, request = load_scheme("ml-kem-768"), load_target("esp32"), Request(2)
    case = Case(scheme, profile_for(scheme, target, print), target)
    (known,), _ = best_known([case], request, print)
    encaps = tuple(one for one in known.plan.operations if one.operation.name == "encaps")
    return as_svg([Findings(request, (replace(known.plan, operations=encaps),))])


if __name__ == "__main__":
    write_files({PATH: picture()})
