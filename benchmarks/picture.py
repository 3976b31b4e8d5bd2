"""Draws the README's timeline again, from the shipped plan: python -m benchmarks.picture"""

from dataclasses import replace

from benchmarks.common import ROOT
from kemgen import pipeline
from kemgen.files import write_files
from kemgen.graph.catalogue import load_scheme
from kemgen.plan.request import Request
from kemgen.report.exports import as_svg
from kemgen.report.findings import Findings
from kemgen.targets.description import load_target

PATH = ROOT / "docs" / "timeline.svg"


def picture() -> str:
    scheme, target, request = load_scheme("ml-kem-768"), load_target("esp32"), Request(2)
    (plan,) = pipeline.plan(pipeline.settle([scheme], target, request, print), print).plans
    encaps = tuple(one for one in plan.operations if one.operation.name == "encaps")
    return as_svg([Findings(request, (replace(plan, operations=encaps),))])


if __name__ == "__main__":
    write_files({PATH: picture()})
