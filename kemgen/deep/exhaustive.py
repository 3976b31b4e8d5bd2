"""The checks of the firmware that take too long for the plain suites, or need Valgrind."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial

from kemgen.deep.driver import PATIENCE_SECONDS
from kemgen.deep.outcomes import Job, Outcome, at, guarded, skipped
from kemgen.run.build import Build, Component
from kemgen.run.contract import ALL_PASSES, Contract, can_check, checking_firmware
from kemgen.run.firmware import DirectLink, Firmware
from kemgen.run.kem import EmittedKem
from kemgen.run.places import missing_tool
from kemgen.run.sessions import as_shipped
from kemgen.run.verification import forgeries
from kemgen.targets.description import load_target
from kemgen.targets.transport import HostProcess
from kemgen.verify.schemes import SCHEMES

_Faults = Iterator[tuple[str, str | None]]
_Cases = Callable[[Contract, str], _Faults]


def quick_jobs(component: Component, names: Sequence[str]) -> Iterator[Job]:
    yield from _chip_jobs(component, names, "caller's stack", Contract.stack)
    yield from at(load_target("host"), [partial(under_valgrind, component, names[0])])


def long_jobs(component: Component, names: Sequence[str]) -> Iterator[Job]:
    schemes = component.manifest.schemes
    kems = [name for name in names if name in SCHEMES and "decaps" in schemes[name].operations]
    yield from _chip_jobs(component, names[:1], "kernels, every value", _every_value)
    yield from _chip_jobs(component, kems, "every changed byte", _every_byte)


def _chip_jobs(
    component: Component, names: Sequence[str], suite: str, cases: _Cases
) -> Iterator[Job]:
    chip = load_target(component.manifest.target)
    if chip.source == "simulated" and can_check(chip):
        yield from at(chip, [partial(on_chip, component, name, suite, cases) for name in names])


def on_chip(component: Component, name: str, suite: str, cases: _Cases) -> Iterator[Outcome]:
    chip = load_target(component.manifest.target)

    def outcomes() -> Iterator[Outcome]:
        for _, firmware in as_shipped(component, [name], chip, checking=True):
            for label, fault in cases(Contract(component, firmware, thorough=False), name):
                yield Outcome(name, suite, label, fault)

    if missing := missing_tool(component, chip):
        yield from skipped([name], suite, missing)
    else:
        yield from guarded(name, suite, "the run", outcomes())


def _every_value(contract: Contract, name: str) -> _Faults:
    return contract.kernels(range(ALL_PASSES))


def _every_byte(contract: Contract, name: str) -> _Faults:
    entry = contract.component.manifest.schemes[name]
    return forgeries(partial(EmittedKem, contract.firmware, name, entry), every_byte=True)


def under_valgrind(component: Component, name: str) -> Iterator[Outcome]:
    suite = "context from malloc (Valgrind)"

    def outcomes(valgrind: str) -> Iterator[Outcome]:
        image = checking_firmware(component, load_target("host"), Build())
        command = valgrind, "--quiet", "--exit-on-first-error=yes", "--error-exitcode=1", image
        with closing(HostProcess(command, 4 * PATIENCE_SECONDS)) as process:
            contract = Contract(component, Firmware(DirectLink(process)), thorough=False)
            yield from (Outcome(name, suite, *outcome) for outcome in contract.allocated(name))

    if valgrind := shutil.which("valgrind"):
        yield from guarded(name, suite, "the run", outcomes(valgrind))
    else:
        yield from skipped([name], suite, "valgrind is not installed.")
