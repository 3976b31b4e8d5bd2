"""Writes a core's share, which is its ordered steps, as the body of one C function."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from kemgen.emit import attempts
from kemgen.emit.text import WIDTH, annotated, call
from kemgen.graph.lanes import in_lanes
from kemgen.graph.model import ELEMENT_BYTES, Buffer, Role, Slice, Task
from kemgen.plan.model import Plan
from kemgen.plan.syncs import named, syncs
from kemgen.schedule.steps import Give, Schedule

Signals = Mapping[tuple[int, int], str]  # by (giver, taker), the C name of their semaphore


@dataclass(frozen=True)
class Share:
    name: str
    lines: tuple[str, ...]


def pointer_declaration(buffer: Buffer, name: str) -> str:
    qualifier = "" if buffer.role in (Role.OUTPUT, Role.SCRATCH) else "const "
    return f"{qualifier}{buffer.opaque_type or buffer.ctype} *{name}"


def shares(plan: Plan, schedule: Schedule, signals: Signals, traced: bool) -> list[Share]:
    operation = plan.graph.operation
    reasons = _reasons(plan, schedule)
    return [
        Share(
            f"{operation}_alone" if schedule.cores == 1 else f"{operation}_core{core}",
            tuple(_body(plan, schedule, core, signals, reasons, traced)),
        )
        for core in range(schedule.cores)
    ]


def _reasons(plan: Plan, schedule: Schedule) -> dict[tuple[int, int], str]:
    """What each sync hands over, by the (core, position) of its give and of its take."""
    return {
        place: named(plan.graph, sync.needed)
        for sync in syncs(plan.graph, schedule)
        for place in ((sync.giver, sync.given_at), (sync.taker, sync.taken_at))
    }


def _body(
    plan: Plan,
    schedule: Schedule,
    core: int,
    signals: Signals,
    reasons: Mapping[tuple[int, int], str],
    traced: bool,
) -> Iterator[str]:
    steps = schedule.shares[core]
    tasks = [plan.graph.tasks[step] for step in steps if isinstance(step, int)]
    asking = {task.name for task in tasks if attempts.asks_for_rerun(plan.graph, task)}
    may_fail = any(task.kernel.may_fail and task.name not in asking for task in tasks)
    drawn = () if core else plan.graph.random_parts
    has_syncs = len(steps) - len(tasks) > (2 if core else 0)
    yield from _locals(plan, tasks, drawn, may_fail, has_syncs)

    draws: dict[int | None, list[tuple[str, str]]] = defaultdict(list)  # by the task that follows
    for part in drawn:
        statement = attempts.draw_statement(plan.graph, part)
        draws[plan.layout.draws.get(part.name)].append((statement, ""))

    rows: list[tuple[str, str]] = []
    trace = [(f"trace({core});", "")] if traced else []
    rows += trace * 2 + draws[None]
    for position, step in enumerate(steps):
        if isinstance(step, int):
            task = plan.graph.tasks[step]
            asks = task.name in asking
            flag = f"args->{attempts.FIELD}->rerun_asked[{core}]" if asks else "failed"
            rows += [*draws[step], (_statement(task, flag=flag), task.name), *trace]
            continue
        what = reasons[core, position]
        if core and position == 0:
            rows.append(("", f"Core 0 has started this, after {what}." if what else ""))
        elif core and position == len(steps) - 1:
            rows.append(("", f"Returning hands core 0 {what}." if what else ""))
        elif isinstance(step, Give):
            first = core == 0 and steps.index(step) == position
            remark = (
                f"done: {what}" if what else f"{'start' if first else 'release'} core {step.to}"
            )
            rows += [(f"kemgen_give(kg, {signals[core, step.to]});", remark), *trace]
        else:
            remark = f"wait for {what or f'core {step.source}'}"
            rows += [(f"kemgen_take(kg, {signals[step.source, core]});", remark), *trace]
    yield from annotated(row for row in rows if any(row))
    yield "return failed;" if may_fail else "return 0;"


def _locals(
    plan: Plan, tasks: list[Task], drawn: tuple[Buffer, ...], may_fail: bool, has_syncs: bool
) -> list[str]:
    offsets, loans = plan.layout.offsets, plan.layout.loans
    used = {part.buffer.name for task in tasks for part, _ in task.accesses}
    used |= {part.name for part in drawn}
    buffers = [buffer for buffer in plan.graph.buffers if buffer.name in used]
    ours = sorted((b for b in buffers if b.name in offsets), key=lambda b: offsets[b.name])
    asks = any(attempts.asks_for_rerun(plan.graph, task) for task in tasks)
    theirs = len(ours) < len(buffers) or bool(drawn) or asks
    rows = [(f"const {plan.graph.operation}_args_t *const args = arguments;", "")] if theirs else []
    for buffer in (*ours, *(b for b in buffers if b.name in loans)):
        if loan := loans.get(buffer.name):
            place = f"kemgen_lent(args->{loan.output}, {loan.offset})"
        else:
            place = f"kemgen_at(kg, {offsets[buffer.name]})"
        remark = f"{buffer.size_bytes} bytes, {'secret' if buffer.secret else 'public'}"
        rows.append((f"{buffer.ctype} *const {buffer.name} = {place};", remark))
    rows += [("kemgen_lane lanes[2];", "")] if any(map(in_lanes, tasks)) else []
    rows += [("int failed = 0;", "")] if may_fail else []
    unused = [
        name for name, needed in (("kg", ours or has_syncs), ("arguments", theirs)) if not needed
    ]
    return [*annotated(rows), "", *(f"(void){name};" for name in unused)]


def _statement(task: Task, lane: int | None = None, flag: str = "failed") -> str:
    """The C that runs a task. If its kernel can fail, the result is or-ed into `flag`."""
    if in_lanes(task):
        begun = (_statement(part, number) for number, part in enumerate(task.parts))
        return "\n".join([*begun, f"{task.kernel.function}(lanes);"])
    if task.parts:
        return "\n".join(map(_statement, task.parts))
    arguments = [_pointer(a) if isinstance(a, Slice) else str(a) for a in task.arguments]
    if lane is not None and task.kernel.lane:
        return call(task.kernel.lane.function, [f"&lanes[{lane}]", *arguments], WIDTH - 5) + ";"
    head = f"{flag} |= {task.kernel.function}" if task.kernel.may_fail else task.kernel.function
    return call(head, arguments, WIDTH - 5) + ";"


def _pointer(part: Slice) -> str:
    buffer = part.buffer
    name = buffer.name if buffer.in_workspace else f"args->{buffer.name}"
    if part.ctype != buffer.ctype or buffer.opaque_type:
        qualifier = "const " if buffer.role is Role.INPUT else ""
        name = f"({qualifier}{part.ctype} *){name}"
    offset = part.start // ELEMENT_BYTES[part.ctype]
    return f"{name} + {offset}" if offset else name
