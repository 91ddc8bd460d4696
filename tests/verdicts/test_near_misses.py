"""Each known defect excuses its own history, and not the same symptom from another cause.

The histories are the server's own, from the released store. A near miss changes only what tells of the cause.
"""

from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from lab.history import facts
from lab.history.store import Store
from lab.runner.judging import load, stored_result
from lab.schedule.catalog import SHIPPED
from lab.verdicts.exceptions import known_defects
from lab.verdicts.judge import judge_contracts
from lab.verdicts.signatures import circumstances_of, covers, kind_of, signature
from tests.support import Story


def change(table, where=lambda fact: True, **fields):
    def apply(history):
        for fact in filter(where, getattr(history, table)):
            for name, value in fields.items():
                setattr(fact, name, value)

    return apply


def emptied(table):
    return lambda history: getattr(history, table).clear()


def all_by_the_agent(history):
    for table in ("requests", "tool_calls"):
        change(table, actor="agent", delegation=None)(history)


def loaded_as_running(history):
    change("statuses", lambda each: each.seq > history.servers[1].seq and each.snapshot, status="running")(history)


def asked_after_the_takeover(history):
    change("tool_calls", request=history.ownership[-1].seq)(history)


def one_socket(history):
    history.sockets[:] = [each for each in history.sockets if each.own or each is history.sockets[-1]]


def sends_a_masked_key(history):
    fork = history.conversations[-1]
    history.add(facts.Request(seq=fork.seq + 1, conversation=fork.name, right_key=False, stray_key=True))


def began_after_another_call(history):
    [call] = history.tool_calls
    history.tool_calls.insert(
        0, facts.ToolCall(seq=call.seq, conversation="main", call_id="first", request=call.request)
    )
    history.add(facts.Effect(seq=call.seq, conversation="main", name="first", token="t", call_id="first"))


def rejected_when_it_was_over(history):
    [reject], [done] = history.calls_of("main", "reject"), [e for e in history.events if e.kind == "observation"]
    done.seq = reject.seq - 1


def one_rejection_after_the_other(history):
    first, _ = history.calls_of("main", "reject")
    first.end_seq = first.seq


def asked_by_itself(history):
    """No message came during the paused step, and its answer was a call."""
    history.calls.remove(*history.calls_of("main", "queue"))
    history.tool_calls[0].request = history.requests[0].seq


def in_one_line(history):
    for before, event in pairwise(history.log("main")):
        event.parent = before.id


def a_tool_has_run(history):
    history.add(facts.Event(seq=1, conversation="main", id="result", kind="observation"))


def after_a_server_error(idle):
    story = Story()
    story.call("send", status=503)
    story.wait("health", seconds=6.0, server_cpu_s=0.0 if idle else 6.0, conversation=None).t += 4
    return story.history


def interrupt_fails(in_mid_run):
    story = Story()
    call = story.add(facts.Call, op="interrupt")
    story.status("paused" if in_mid_run else "finished")
    story.end(call, status=500, answer="Internal Server Error")
    return story.history


def early_interrupt_fails(once_running):
    story = Story()
    story.send("Go")
    if once_running:
        story.status("running")
    story.end(story.add(facts.Call, op="interrupt"), status=500, answer="Internal Server Error")
    return story.history


def sent_twice(during_the_replay, at_the_seam=False):
    story = Story()
    socket = story.socket()
    first, second = story.event("user_message"), story.event("agent_message")
    story.frame(socket, "sync", position=1)
    frames = [first, second, None]  # the replay, and the snapshot with which the socket goes live
    frames.insert(*((1, first) if during_the_replay else (2 if at_the_seam else 3, second)))
    for event in frames:
        story.frame(socket, "durable" if event else "transient", event)
    return story.finish()


def hangs_at_shutdown(for_the_parent):
    story = Story()
    story.add(facts.Request, actor="agent" if for_the_parent else "subagent")
    story.add(facts.Fault, kind="stop", subject="server", conversation=None)
    story.idle(30)
    story.wait("exit", "server", met=False, conversation=None)
    return story.history


def parents_terminal_stays(history):
    """Add a shell that is older than the task, beside each of the sub-agent's."""
    [task, *_] = history.tool_calls
    shells = [each for each in history.processes if each.role == "helper" and each.started_t > task.t]
    history.add(*(structs.replace(each, pid=each.pid + 1, started_t=task.t - 0.1) for each in shells))


def parent_asks_too(history):
    last = history.requests[-1]
    history.add(structs.replace(last, seq=last.seq + 1, actor="agent", delegation=None))


def parent_acts_too(history):
    [effect] = history.effects
    history.add(structs.replace(history.tool_calls[-1], call_id="own", actor="agent", delegation=None))
    history.add(structs.replace(effect, call_id="own", token="own"))


ANOTHER_POLICY = change("settings", lambda each: each.value == "never", value="other")
NO_NOTICE = change("events", cause=None)
MISPARENTED = change("events", lambda each: each.kind == "observation", parent=None)
NEAR_MISSES = {
    "D1": ANOTHER_POLICY,
    "D1b": ANOTHER_POLICY,
    "D1c": change("settings", lambda each: each.value == "none" and each.socket > 20, value="other"),
    "D2": loaded_as_running,
    "D2b": loaded_as_running,
    "D3": asked_after_the_takeover,
    "D3b": NO_NOTICE,
    "D4": one_socket,
    "D6": sends_a_masked_key,
    "D8": began_after_another_call,
    "D10": change("events", size_bytes=2**20),
    "D11": change("calls", cause=None),
    "D12": change("statuses", lambda each: each.status == "waiting_for_confirmation", status="running"),
    "D15": NO_NOTICE,
    "D16": MISPARENTED,
    "D16b": MISPARENTED,
    "D17": change("tool_calls", arguments="sleep 600"),
    "D19": rejected_when_it_was_over,
    "D20": in_one_line,
    "D23": change("events", lambda each: each.kind == "agent_message", text="Other words"),
    "D24": change("faults", subject="marker"),
    "D25": in_one_line,
    "D27": in_one_line,
    "D30": emptied("hooks"),
    "D31": change("tool_calls", actor="agent", delegation=None),
    "D32": all_by_the_agent,
    "D32b": all_by_the_agent,
    "D32c": change("tool_calls", purpose=None),
    "D33": change("calls", lambda each: each.purpose == "condense", op="read", purpose=None),
    "D34": emptied("goals"),
    "D35": change("conversations", forked_from=None),
    "D36": change("effects", via="terminal"),
    "D37": change("calls", lambda each: each.op == "interrupt", op="status"),
    "D38": change("reads", positions=[0]),
    "D39": asked_by_itself,
    "D40": change("events", lambda each: each.kind == "tool_error", kind="observation"),
    "D5": change("sockets", lambda each: not each.own, transport="session"),
    "D7": change("sightings", lambda each: each.surface == "legacy-deltas", surface="rest"),
    "D7b": a_tool_has_run,
    "D7c": change("sightings", field="llm_message.content.text"),
    "D14": change("servers", pid1=False),
    "D21": change("requests", dialect="openai-responses"),
    "D22": change("requests", dialect="openai-responses"),
    "D50": change("faults", kind="stop"),
    "D51": change("effects", via="file"),
    "D55": change("conversations", max_steps=100),
    "D56": change("requests", lambda each: each.actor == "summary", text="Other words"),
    "D57": change("requests", lambda each: each.actor == "summary", actor="agent"),
    "D59": change("calls", lambda each: each.op == "delete", conversation=None),
    "D60": change("frames", lambda each: each.kind == "delta", item="answer"),
    "D19b": one_rejection_after_the_other,
    "D22b": change("requests", lambda each: each.fault == "garbage", fault="abort"),
    "D61": change("faults", lambda each: each.kind == "clock", seconds=3600),
    "D62": change("calls", lambda each: each.op == "pause", op="status"),
    "D63": change("events", lambda each: each.kind == "observation", text="Other words"),
    "D42": change("events", lambda each: each.note == "image", note=None),
}
WRITTEN_BY_HAND = {
    "D26": sent_twice,
    "D28": after_a_server_error,
    "D29": interrupt_fails,
    "D41": early_interrupt_fails,
    "D32d": hangs_at_shutdown,
}


def violations(history):
    judged, _ = judge_contracts(history, exercises=(), known=known_defects(SHIPPED))
    return [violation for contract in judged for violation in contract.violations]


@pytest.fixture(scope="module")
def played_once(play):
    return cache(play)


@pytest.fixture(scope="module")
def stored(released):
    return {(run.scenario, run.control): f for f in Store(released / "store").runs() if (run := stored_result(f))}


# The cause of each of these has a code of its own, so its near miss is another code of the same contract.
OWN_CODE = ("D7b", "D55", "D60")
# Their oracles see nothing that would tell another cause of the same symptom.
NO_NEAR_MISS = ("D18", "D52", "D53", "D54", "D58")
NEWER_THAN_THE_STORED_RUNS = dict.fromkeys(
    ["D1c", "D7c", "D19b", "D22b", "D27", "D32b", "D32c", *(f"D{n}" for n in range(30, 64))], pytest.mark.server
)
DEFECTS = [
    pytest.param(each, id=each.id, marks=NEWER_THAN_THE_STORED_RUNS.get(each.id, ()))
    for each in known_defects(SHIPPED)
    if each.id not in NO_NEAR_MISS
]


@pytest.mark.parametrize("defect", DEFECTS)
def test_a_defect_excuses_its_own_cause_and_not_a_near_miss(defect, stored, request):
    if defect.id in WRITTEN_BY_HAND:
        own, near = WRITTEN_BY_HAND[defect.id](False), WRITTEN_BY_HAND[defect.id](True)
    else:
        folder = stored.get((defect.scenario, None)) or request.getfixturevalue("played_once")(defect.scenario).folder
        own, near = load(folder)[1], load(folder)[1]
        NEAR_MISSES[defect.id](near)
    excused = {kind_of(each.signature) for each in violations(own) if each.exception == defect.id}
    new = {kind_of(each.signature) for each in violations(near) if each.is_new}
    if defect.id in OWN_CODE:
        assert {contract for contract, _ in excused} & {contract for contract, _ in new}
    else:
        assert excused & new


@pytest.mark.parametrize(
    ("scenario", "fault", "new"),
    [
        ("subagents/stopped", parents_terminal_stays, {"process-left"}),
        ("subagents/deleted", parents_terminal_stays, {"process-left"}),
        ("subagents/deleted", parent_asks_too, {"run-continues", "request-afterwards"}),
        ("subagents/deleted", parent_acts_too, {"effect-after-stop", "effect-afterwards"}),
    ],
)
def test_a_sub_agents_defect_does_not_excuse_its_parent_at_the_same_time(played_once, scenario, fault, new):
    own, near = (load(played_once(scenario).folder)[1] for _ in range(2))
    fault(near)
    assert [each for each in violations(own) if each.is_new] == []
    assert {each.code for each in violations(near) if each.is_new} >= new


def test_d26_does_not_excuse_a_repeat_at_the_seam():
    assert [each.is_new for each in violations(sent_twice(False, at_the_seam=True))] == [True]


@pytest.mark.slow
def test_d26_does_not_excuse_a_server_that_flushes_one_event_too_many(play):
    history = play("replay/buffered", control="flush-one-too-many").history
    assert [each.is_new for each in violations(history) if each.code == "duplicated"] == [True]


CIRCUMSTANCES = st.dictionaries(st.sampled_from(["a", "by", "at"]), st.sampled_from(["x", "xy", "GET /a/b", "p,q"]))


@given(CIRCUMSTANCES, CIRCUMSTANCES)
def test_a_listed_signature_covers_exactly_those_that_have_all_its_circumstances(listed, seen):
    ours, theirs = signature("A-001", "code", listed), signature("A-001", "code", seen)
    assert circumstances_of(ours) == {f"{name}={value}" for name, value in listed.items()}
    assert covers(ours, theirs) == (listed.items() <= seen.items())
    assert not covers(ours, signature("A-001", "code-too", seen))
