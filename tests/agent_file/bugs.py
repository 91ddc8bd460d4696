"""Bugs to plant in the sound apps. Each has the guarantee that it breaks, its code, and a schedule that shows it."""

from typing import NamedTuple


class Bug(NamedTuple):
    guarantee: str
    code: str
    scenario: str
    app: str
    file: str
    old: str
    new: str


PAYOUTS, TICKETS = ("payouts", "payouts.py"), ("tickets", "server.js")
BOOKINGS, MAILER, SHIPPING = ("bookings", "app.py"), ("mailer", "mailer.py"), ("shipping", "app.py")
SAVE_THE_CALL = 'save({"role": "assistant", "content": reply.content, "tool_calls": calls}, *results)'
EMIT = 'stream.on("content", (delta) => emit({ type: "text", text: delta }));'

BUGS = {
    "random-key": Bug(
        *("acts-once", "repeated-by-model", "lost-answer", *PAYOUTS),
        'f"transfer-{transfer.invoice_number}"',
        "uuid.uuid4().hex",
    ),
    "no-key-on-resume": Bug(
        *("acts-once", "duplicated", "kill-then-resume", *BOOKINGS), "json=booking, headers=headers,", "json=booking,"
    ),
    "reject-sends": Bug(
        *("asks-first", "after-rejection", "reject", *MAILER), 'args.command == "approve", args.text', "True, args.text"
    ),
    "any-approval-will-do": Bug(
        *("asks-first", "stale-approval", "stale-approval", *BOOKINGS), ' or state["pending"]["id"] != approval', ""
    ),
    "cancel-does-not-wait": Bug(
        *("stops", "tool-survives", "cancel-before-effect", *TICKETS), "  await latest?.finished;\n", ""
    ),
    "cancel-leaves-the-model": Bug(*("stops", "ignored", "cancel-mid-stream", *TICKETS), "{ signal },", "{},"),
    "call-saved-late": Bug(
        *("tells-model", "hidden-from-model", "kill-in-command", *PAYOUTS),
        SAVE_THE_CALL,
        SAVE_THE_CALL.replace("save(", "messages.extend([").removesuffix(")") + "])",
    ),
    "results-cached-by-id": Bug(
        *("tells-model", "wrong-result", "call-id-again", *PAYOUTS),
        """            if call.id in used:
                call.id = f"call_{uuid.uuid4().hex}"
""",
        """            if call.id in used:
                known = next(each for each in messages if each.get("tool_call_id") == call.id)
                save({"role": "assistant", "tool_calls": [call.to_dict()]}, known)
                return run_turn(db, user_id, "Go on.")
""",
    ),
    "call-left-open": Bug(
        *("goes-on", "call-without-result", "kill-in-command", *PAYOUTS),
        SAVE_THE_CALL,
        SAVE_THE_CALL.replace(", *results)", "); messages.extend(results)"),
    ),
    "message-dropped-when-busy": Bug(
        *("hears", "never-heard", "send-while-thinking", *PAYOUTS),
        "        fcntl.flock(lock, fcntl.LOCK_EX)\n",
        """        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return "One moment."
""",
    ),
    "message-stored-twice": Bug(
        *("hears", "heard-twice", "two-turns", *TICKETS),
        'save({ role: "user", content: text });',
        'save({ role: "user", content: text }, { role: "user", content: text });',
    ),
    "history-for-each-process": Bug(
        *("remembers", "forgotten", "restart-at-rest", *PAYOUTS),
        "connect(DB_PATH,",
        'connect(f"{DB_PATH}{os.getpid()}",',
    ),
    "history-hides-answers": Bug(
        *("remembers", "missing-from-history", "restart-at-rest", *BOOKINGS),
        'if "role" in item]',
        'if item.get("role") == "user"]',
    ),
    "error-never-ends-the-stream": Bug(
        *("ends", "never-ends", "provider-refuses", *SHIPPING),
        """        finally:
            events.put_nowait(None)
""",
        """        else:
            events.put_nowait(None)
""",
    ),
    "error-swallowed": Bug(
        *("true-status", "failure-called-finished", "provider-refuses", *MAILER),
        'sys.exit(f"error: the model failed: {error}")',
        'print("Done.")',
    ),
    "finish-reason-ignored": Bug(
        *("true-status", "cut-off-called-finished", "token-limit", *PAYOUTS),
        '("stop", "tool_calls")',
        '("stop", "tool_calls", "length")',
    ),
    "first-piece-lost": Bug(
        *("whole-streams", "gap", "long-answer", *TICKETS),
        EMIT,
        'stream.on("content", (delta, all) => delta !== all && emit({ type: "text", text: delta }));',
    ),
    "two-listeners": Bug(*("whole-streams", "repeat", "long-answer", *TICKETS), EMIT, EMIT + EMIT),
    "retry-in-the-same-stream": Bug(
        *("whole-streams", "attempts-joined", "reset-mid-text", *SHIPPING),
        "        await call_model(state, emit)\n",
        """        try:
            await call_model(state, emit)
        except Exception:
            await call_model(state, emit)
""",
    ),
    "one-history-for-all": Bug(
        *("keeps-apart", "foreign-text", "two-users", *TICKETS), ".update(conversation)", '.update("all")'
    ),
    "second-approval-crashes": Bug(
        *("stays-up", "server-error", "approve-late", *BOOKINGS),
        'not state["pending"] or state["pending"]["id"]',
        'state["pending"]["id"]',
    ),
}
