"""The files of a component, as text. Python makes every decision; templates only arrange them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kemgen.check.scheme import check_scheme
from kemgen.emit import api, arduino, attempts, manifest, npm
from kemgen.emit.choices import BuildChoices
from kemgen.emit.self_tests import known_answers
from kemgen.emit.shares import Share, Signals, pointer_declaration, shares
from kemgen.emit.text import braced, render
from kemgen.errors import InputError
from kemgen.files import read_source
from kemgen.graph.library import BYTES_FILES, SHA3_FILES
from kemgen.graph.model import ELEMENT_BYTES
from kemgen.locations import KERNELS, TEMPLATES
from kemgen.plan.chip import omissions
from kemgen.plan.model import OperationPlan, SchemePlan
from kemgen.plan.ram import INTERRUPT_BYTES
from kemgen.plan.workspace import WIPE_UNIT
from kemgen.profile.fingerprint import assembly_for, assembly_macro, headers_beside
from kemgen.records import dump_record
from kemgen.schedule.steps import Give
from kemgen.schedule.timeline import timeline
from kemgen.targets.description import Target
from kemgen.targets.engine_costs import assumptions
from kemgen.version import __version__

# Stack that is wiped beyond the measured depth, in builds other than the one measured.
_ALLOWANCES = {"unmeasured": 512, "host": 4096, "interrupts": INTERRUPT_BYTES}
_TIMELINE_COLUMNS = 80
_KEM_OPERATIONS = {"keygen", "encaps", "decaps"}

# The files that each SDK needs, and their templates.
_PACKAGING = {
    "esp-idf": {
        "CMakeLists.txt": "CMakeLists.txt.j2",
        "Kconfig": "Kconfig.j2",
        "README.md": "README.md.j2",
        "idf_component.yml": "idf_component.yml.j2",
        "linker.lf.in": "linker.lf.in.j2",
        "examples/round_trip/CMakeLists.txt": "example/CMakeLists.txt.j2",
        "examples/round_trip/main/CMakeLists.txt": "example/main_CMakeLists.txt.j2",
        "examples/round_trip/main/main.c": "example/main.c.j2",
    },
    "pico": {
        "CMakeLists.txt": "pico/CMakeLists.txt.j2",
        "README.md": "pico/README.md.j2",
        "examples/round_trip/CMakeLists.txt": "pico/example_CMakeLists.txt.j2",
        "examples/round_trip/main.c": "pico/example_main.c.j2",
    },
    "avr-libc": {
        "Makefile": "avr/Makefile.j2",
        "README.md": "avr/README.md.j2",
        "examples/round_trip/main.c": "avr/example_main.c.j2",
    },
    "npm": {},  # its files depend on the schemes
    "arduino": arduino.PACKAGING,
}


@dataclass(frozen=True)
class _OperationView:
    name: str
    overview: list[str]
    fields: list[str]
    arrangements: list[tuple[str, list[Share]]]  # each under its preprocessor line, if any
    secrets: str
    random: str
    failure: str
    entry: api.Entry
    functions: list[api.Function]


@dataclass(frozen=True)
class _SchemeView:
    plan: SchemePlan
    title: str
    caveat: str
    symbol: str
    macro: str
    headers: list[str]
    sizes: list[tuple[str, int]]
    opaque_types: list[tuple[str, int]]
    operations: list[_OperationView]

    @property
    def file_name(self) -> str:
        """A user's kernels are often in a file that is named after their graph."""
        return f"{self.symbol}_schedule.c" if self.plan.scheme.source else f"{self.symbol}.c"


def component_files(
    plans: Sequence[SchemePlan],
    target: Target,
    command: str,
    *,
    choices: BuildChoices | None = None,
    for_arduino: bool = False,
    traced: bool = False,
    least_cores: int = 1,
) -> dict[str, str]:
    """By path within the component.

    For the firmware's measurements, `traced` adds its hook after
    every step, and `least_cores` starts workers that no plan uses.
    """
    for plan in plans:
        check_scheme(plan, dict(target.engines))

    signals = _signals(plans, least_cores)
    schemes = [_scheme_view(plan, target, signals, traced) for plan in plans]
    kems = [s for s in schemes if s.plan.scheme.source is None and _is_kem(s.plan)]
    ram_bytes = max(plan.ram_bytes for plan in plans)
    examples = [kem for kem in kems if kem.plan.leaves_room_for_keys(target, ram_bytes)]
    answers = known_answers(kem.plan.scheme for kem in kems)
    always = SHA3_FILES if answers else BYTES_FILES  # self-tests hash their answers
    kernels = sorted({*always, *(path for plan in plans for path in _kernel_files(plan))})
    choices = choices or BuildChoices.usual(target)
    flags = (*choices.flags, "-fno-strict-aliasing")
    assembly = [one for one in assembly_for(kernels, target.isa) if one.stem not in choices.c_twins]
    files = _copied_files(kernels, assembly, [scheme.file_name for scheme in schemes])
    sources = [*(name for name in files if name.endswith((".c", ".S")))]
    sources += ["src/self_tests.c"] if answers else []
    example = examples[len(examples) // 2] if examples else None
    context = {
        "allowances": _ALLOWANCES,
        "assembly_macros": [assembly_macro(path) for path in assembly],
        "assumptions": assumptions(e for p in plans for e in p.assumed_engines),
        "call_stack_bytes": max(plan.ram.call_stack for plan in plans),
        "command": command,
        "engines": _engines(*plans),
        "example": example,
        "flags": flags,
        "has_sha3": set(SHA3_FILES) <= set(kernels),
        "iram": choices.iram,
        "known_answers": answers,
        "maxima": _maxima(schemes, least_cores),
        "most_runs": attempts.MOST_RUNS if attempts.HEADER in kernels else None,
        "schemes": schemes,
        "signal_count": len(signals),
        "sources": sorted([*sources, *(f"src/{scheme.file_name}" for scheme in schemes)]),
        "sources_of_costs": " and ".join(sorted({plan.profile.source for plan in plans})),
        "target": target,
        "titles": ", ".join(scheme.title for scheme in schemes),
        "traced": traced,
        "version": __version__,
    }
    packaging = "arduino" if for_arduino else target.sdk
    for name, template in _rendered_files(packaging, with_example=bool(examples)):
        files[name] = render("component", template, c=context)
    if packaging == "npm":
        files |= npm.package_files(plans, (example or schemes[0]).plan, context)
    if answers:
        files["src/self_tests.c"] = render("component", "self_tests.c.j2", c=context)
    for scheme in schemes:
        files[f"src/{scheme.file_name}"] = render("component", "scheme.c.j2", c=context, s=scheme)
    files = dict(sorted(files.items()))
    described = _manifest(plans, target, flags, files)
    if for_arduino:
        files, described = arduino.library(files, described, target)
    return files | {manifest.FILE_NAME: dump_record(described, manifest.FORMAT)}


def _kernel_files(plan: SchemePlan) -> set[Path]:
    """Of the kernels that were chosen, so that an unused engine leaves no dependency behind."""
    plans = [planned.plan for planned in plan.operations]
    files = {path for one in plans for path in one.graph.files}
    if any(attempts.has_attempts(one.graph) for one in plans):
        files.add(attempts.HEADER)
    if any(one.layout.loans for one in plans):
        files.add(KERNELS / "kemgen_lent.h")
    return files


def _engines(*plans: SchemePlan) -> tuple[str, ...]:
    return tuple(sorted({engine for plan in plans for engine in plan.engines}))


def _is_kem(plan: SchemePlan) -> bool:
    return {planned.operation.name for planned in plan.operations} >= _KEM_OPERATIONS


def _rendered_files(packaging: str, with_example: bool) -> Iterator[tuple[str, str]]:
    for name in ("include/kemgen.h", "include/kemgen_config.h", "src/kemgen_arch.h"):
        yield name, f"{Path(name).name}.j2"
    for name, template in _PACKAGING[packaging].items():
        if with_example or not name.startswith("examples/"):
            yield name, template


def _copied_files(kernels: list[Path], assembly: list[Path], taken: list[str]) -> dict[str, str]:
    rendered = ("kemgen.h", "kemgen_config.h", "kemgen_arch.h", "self_tests.c")
    names = {name.lower() for name in (*taken, *rendered)}
    for_isa = (*assembly, *headers_beside(assembly))
    files = {f"src/{path.parent.name}/{path.name}": read_source(path) for path in for_isa}
    for path in (*sorted((TEMPLATES / "runtime").iterdir()), *kernels):
        if path.name.lower() in names:
            raise InputError(
                f"the component would hold two files named {path.name}; rename {path}."
            )
        names.add(path.name.lower())
        folder = "include" if path.name == "kemgen_port.h" else "src"
        files[f"{folder}/{path.name}"] = read_source(path)
    return files


def _signals(plans: Sequence[SchemePlan], least_cores: int) -> Signals:
    """The runtime numbers those between the caller and each worker; any others follow."""
    signals = {}
    for worker in range(1, max(least_cores, *(plan.cores for plan in plans))):
        signals[0, worker] = f"KEMGEN_SIGNAL_TO_WORKER({worker})"
        signals[worker, 0] = f"KEMGEN_SIGNAL_FROM_WORKER({worker})"
    pairs = {
        (core, step.to)
        for plan in plans
        for planned in plan.operations
        for core, lane in enumerate(planned.plan.schedule.lanes)
        for step in lane
        if isinstance(step, Give)
    }
    for giver, taker in sorted(pairs - signals.keys()):
        signals[giver, taker] = f"{len(signals)} /* core {giver} to core {taker} */"
    return signals


def _maxima(
    schemes: list[_SchemeView], least_cores: int
) -> list[tuple[str, list[tuple[str, int]], int]]:
    """Each macro, with its value under each scheme from the largest down, and its least value."""
    measures: dict[str, Callable[[SchemePlan], int]] = {
        "KEMGEN_WORKSPACE_BYTES": lambda plan: max(plan.workspace_bytes, WIPE_UNIT),
        "KEMGEN_SCHEDULED_CORES": lambda plan: max(plan.cores, least_cores),
        "KEMGEN_TASK_STACK_BYTES": lambda plan: plan.ram.task_stack,
    }
    found = []
    for macro, measure in measures.items():
        sizes = sorted(((s.macro, measure(s.plan)) for s in schemes), key=lambda pair: -pair[1])
        least = sizes[-1][1]
        found.append((macro, [pair for pair in sizes if pair[1] > least], least))
    return found


def _scheme_view(plan: SchemePlan, target: Target, signals: Signals, traced: bool) -> _SchemeView:
    scheme = plan.scheme
    buffers = [buffer for planned in plan.operations for buffer in planned.operation.parameters]
    return _SchemeView(
        plan,
        scheme.title,
        f"{scheme.caveat} {omissions(scheme, target)}".strip(),
        scheme.symbol,
        scheme.symbol.upper(),
        headers=sorted(path.name for path in _kernel_files(plan) if path.suffix == ".h"),
        sizes=[(api.size_macro(scheme, name), size) for name, size in scheme.sizes.items()],
        opaque_types=sorted({(b.opaque_type, b.size_bytes // 4) for b in buffers if b.opaque_type}),
        operations=[_operation_view(plan, planned, signals, traced) for planned in plan.operations],
    )


def _operation_view(
    whole: SchemePlan, planned: OperationPlan, signals: Signals, traced: bool
) -> _OperationView:
    plan, operation = planned.plan, planned.operation
    arrangements = [("", shares(plan, plan.schedule, signals, traced))]
    if plan.schedule.cores > 1:
        alone = shares(plan, plan.alone, signals, traced)
        arrangements = [("#if KEMGEN_CORES > 1", arrangements[0][1]), ("#else", alone)]
    random = None if plan.graph.random_parts else api.random_buffer(operation)
    entry, functions = api.functions(whole.scheme, operation, plan.graph)
    fields = [pointer_declaration(buffer, buffer.name) for buffer in api.callers_buffers(operation)]
    fields += [f"kemgen_attempt_t *{attempts.FIELD}"] if entry.attempt else []
    ranges = [braced((start, stop - start)) for start, stop in plan.layout.wiped]
    return _OperationView(
        operation.name,
        _overview(planned),
        fields,
        arrangements,
        braced(ranges) if ranges else "",
        braced((plan.layout.offsets[random.name], random.size_bytes)) if random else "",
        operation.failure,
        entry,
        functions,
    )


def _overview(planned: OperationPlan) -> list[str]:
    plan = planned.plan
    size = f"{plan.layout.size_bytes:,} bytes of workspace"
    if plan.schedule.cores == 1:
        return [
            f"{plan.graph.operation}: {planned.predicted_cycles:,} cycles predicted, in {size}."
        ]
    stages = [task.stage for task in plan.graph.tasks]
    drawn = timeline(stages, planned.timetable, _TIMELINE_COLUMNS, engines=planned.engine_uses)
    return [
        f"{plan.graph.operation}: {planned.predicted_cycles:,} cycles predicted on "
        f"{plan.schedule.cores} cores, {planned.speed_up:.2f} times as fast as on one.",
        f"The lower bound is {planned.lower_bound_cycles:,}. "
        f"It has {plan.schedule.sync_points} syncs, and {size}.",
        "",
        *(f"core {core:<2} |{lane}|" for core, lane in enumerate(drawn.lanes)),
        *(f"{engine:7.7} |{lane}|" for engine, lane in drawn.engines.items()),
        "",
        *drawn.legend(_TIMELINE_COLUMNS + 10),
    ]


def _manifest(
    plans: Sequence[SchemePlan], target: Target, flags: tuple[str, ...], files: dict[str, str]
) -> manifest.Manifest:
    def entry(plan: SchemePlan, planned: OperationPlan) -> manifest.OperationEntry:
        operation = planned.operation
        arguments = tuple(
            manifest.Argument(
                b.name,
                b.role.value,
                b.size_bytes,
                ELEMENT_BYTES[b.ctype],
                b.untrusted,
                b.secret,
                b.public,
            )
            for b in operation.parameters
        )
        return manifest.OperationEntry(
            api.function_name(plan.scheme, operation),
            arguments,
            operation.auxiliary,
            planned.plan.schedule.cores,
            planned.predicted_cycles,
        )

    schemes = {
        plan.scheme.name: manifest.SchemeEntry(
            plan.scheme.symbol.upper(),
            {p.operation.name: entry(plan, p) for p in plan.operations},
            manifest.revealed_by(plan.scheme),
            _engines(plan),
        )
        for plan in plans
    }
    digests = {name: manifest.file_digest(text) for name, text in files.items()}
    return manifest.Manifest(target.name, flags, schemes, digests)
