"""`expect`: look now, and write down what was wanted and what was seen. The oracle compares them."""

from functools import partial

import trio

from lab.conductor.clock import GRACE_S
from lab.conductor.turn import Turn
from lab.errors import Blocked, InputError
from lab.history.records import Expected
from lab.schedule import steps
from lab.translate import translate


async def expect(turn: Turn, step: steps.Expect) -> None:
    bench, claims = turn.bench, step.claims

    def note(what: str, wanted: object, seen: object) -> None:
        bench.clock.record(Expected(what, turn.conversation.name, str(wanted), str(seen)))

    if claims.pending:
        if claims.pending not in turn.backgrounds:
            raise Blocked(f"`{step.source}`: the background step has not begun")
        done = turn.backgrounds[claims.pending]
        watch = bench.clock.stopwatch("pending", GRACE_S, turn.conversation.name)
        answered = watch.stop(
            await bench.clock.until(lambda: all(each.is_set() for each in done), GRACE_S), claims.pending
        )
        note(f"background step {claims.pending}", "unanswered", "answered" if answered else "unanswered")
    if claims.status:
        note("status", claims.status, await turn.watch().status(step.within_s) or "unknown")
    for name, count in (claims.effects or {}).items():
        note(f"count of effect {name}", count, bench.work.effect_counts[name])
    if claims.sql:
        from lab.history.database import count_rows  # most runs never need DuckDB

        history = translate(bench.clock.journal.entries, bench.setup.adapter)
        try:
            rows = await trio.to_thread.run_sync(partial(count_rows, history, claims.sql, within_s=step.within_s))
        except InputError as error:
            raise Blocked(f"line {step.line}: {error}") from None
        note(f"rows of `{' '.join(claims.sql.split())}`", claims.rows, rows)
