"""`expect`: look, and write down what was wanted and what was seen. The oracle compares them."""

from functools import partial

import trio

from lab.conductor.step_context import StepContext
from lab.conductor.waiting.clock import GRACE_S
from lab.errors import Blocked, InputError
from lab.history.records import Expected
from lab.schedule import steps
from lab.translate import translate


async def expect(context: StepContext, step: steps.Expect) -> None:
    bench, claims = context.bench, step.claims

    def note(what: str, wanted: object, seen: object) -> None:
        bench.clock.record(Expected(what, context.conversation.name, str(wanted), str(seen)))

    if claims.pending:
        if claims.pending not in context.backgrounds:
            raise Blocked(f"`{step.source}`: the background step has not begun")
        done = context.backgrounds[claims.pending]
        timer = bench.clock.stopwatch("pending", GRACE_S, context.conversation.name)
        answered = await bench.clock.until(lambda: all(each.is_set() for each in done), GRACE_S)
        timer.stop(answered, claims.pending)
        note(f"background step {claims.pending}", "unanswered", "answered" if answered else "unanswered")
    if claims.status:
        note("status", claims.status, await context.waiter().status(step.within_s) or "unknown")
    deadline = trio.current_time() + (step.within_s if step.eventually else 0)
    while True:
        known = len(bench.clock.journal.entries)
        counts = await _counts(context, step)
        left_s = deadline - trio.current_time()
        if all(wanted == seen for _, wanted, seen in counts) or left_s <= 0:
            break
        await bench.clock.until(partial(_has_grown, context, known), left_s)
    for each in counts:
        note(*each)


def _has_grown(context: StepContext, known: int) -> bool:
    return len(context.bench.clock.journal.entries) > known


async def _counts(context: StepContext, step: steps.Expect) -> list[tuple[str, int | None, int]]:
    """Return what is counted, how many are wanted, and how many there are."""
    bench, claims = context.bench, step.claims
    counts: list[tuple[str, int | None, int]] = [
        (f"count of effect {name}", count, bench.work.effect_counts[name])
        for name, count in (claims.effects or {}).items()
    ]
    if claims.sql:
        from lab.history.database import count_rows  # most runs never need DuckDB

        history = translate(bench.clock.journal.entries, bench.setup.adapter)
        try:
            rows = await trio.to_thread.run_sync(partial(count_rows, history, claims.sql, within_s=step.within_s))
        except InputError as error:
            raise Blocked(f"line {step.line}: {error}") from None
        counts.append((f"rows of `{' '.join(claims.sql.split())}`", claims.rows, rows))
    return counts
