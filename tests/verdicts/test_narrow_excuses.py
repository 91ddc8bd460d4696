"""A message with an image, a fork from an event and an agent behind the server: each excuses only its own oddity."""

import pytest
import yaml

from lab.agents.openhands.oracles import predictions
from lab.history import facts
from lab.oracles.history import delivery
from lab.oracles.runs import success
from lab.runner.judging import load
from lab.schedule.catalog import shipped
from lab.verdicts.judge import judge_contracts
from tests.support import Story

IMAGES = """
conversations: {main: {tools: [], replies: [{text: Hello.}]}}
steps:
  - request: POST /api/conversations/${conversation}/events
    body:
      run: true
      content:
        - {type: text, text: What is this}
        - {type: image, image_urls: ["data:image/gif;base64,R0lGODlhAQABAAAAACw="]}
  - settle
  - send: Never mind
  - settle
"""


def found(history):
    judged, _ = judge_contracts(history, exercises=(), known=[])
    return {f"{contract.id}/{each.code}" for contract in judged for each in contract.violations if not each.advisory}


def fresh(played):
    """Its history again, with no question asked of it yet."""
    assert found(played.passed()) == set()
    assert not any("does not know" in each for each in played.result.unjudged)
    return load(played.folder)[1]


def ends_paused(history):
    [each for each in history.statuses if not each.snapshot][-1].status = "paused"


def without_in_prompts(history, text):
    history.prompt_messages[:] = [each for each in history.prompt_messages if each.text != text]
    return history


@pytest.fixture(scope="module")
def images(play):
    return play(IMAGES)


@pytest.mark.parametrize("text", ["What is this", "Never mind"])
def test_a_message_that_is_lost_after_an_image_is_caught(images, text):
    assert "MSG-DELIVERY-001/skipped" in found(without_in_prompts(fresh(images), text))


@pytest.mark.parametrize("change", [{"kind": "other"}, {"text": ""}])
def test_an_image_that_nobody_answers_is_caught(images, change):
    history = fresh(images)
    history.requests.clear()
    for event in [each for each in history.events if each.kind == "agent_message"][:1]:
        for name, value in change.items():
            setattr(event, name, value)
    violations = delivery.judge(history).violations
    assert any(each.code == "never-delivered" and "What is this" in each.message for each in violations)
    assert "wrong-status" in {each.code for each in predictions.judge(history).violations}


def test_the_server_may_answer_by_itself_only_an_image(images):
    history = fresh(images)
    for event in history.events:
        event.note = None
    assert "MODEL-001/wrong-status" in found(history)


@pytest.mark.parametrize(
    ("is_stored", "status", "codes"),
    [(True, 200, []), (False, 404, []), (True, 404, ["wrong-answer"]), (False, 200, ["wrong-answer"])],
)
def test_a_fork_is_refused_just_if_its_event_is_unknown(is_stored, status, codes):
    story = Story()
    story.call("create")
    story.send("Hello", op="queue")
    event = story.logs["main"][0].id if is_stored else "no-such-event"
    story.call("fork", event, status=status, outcome="ok" if status == 200 else "fail")
    assert [each.code for each in predictions.judge(story.history).violations] == codes


def test_a_fork_from_an_event_leaves_its_source_judged(play):
    schedule = yaml.safe_load(shipped()["catalog/fork-fields"].read_text())
    at = next(n for n, step in enumerate(schedule["steps"]) if "no-such-event" in str(step))
    schedule["steps"] = ["settle", schedule["steps"][at], {"send": "Hello"}, "settle"]
    history = fresh(play(yaml.safe_dump(schedule)))
    ends_paused(history)
    assert "MODEL-001/wrong-status" in found(history)


@pytest.fixture(scope="module")
def other_agent(play):
    main = yaml.safe_load(shipped()["delivery/acp-agent"].read_text())["conversations"]["main"]
    main["replies"] = [{"text": "One."}, {"text": "Two."}, {"text": "Three."}]
    steps = [{"queue": "First"}, {"send": "Second"}, "settle", {"send": "Third"}, "settle"]
    return play(yaml.safe_dump({"conversations": {"main": main}, "steps": steps}))


@pytest.mark.parametrize("text", ["First", "Second", "Third"])
def test_a_message_that_never_reaches_the_agent_behind_the_server_is_caught(other_agent, text):
    assert "MSG-DELIVERY-001/skipped" in found(without_in_prompts(fresh(other_agent), text))


def test_a_message_that_reaches_it_twice_is_caught(other_agent):
    history = fresh(other_agent)
    history.add(facts.PromptMessage(seq=history.requests[-1].seq, role="user", text="Second"))
    assert "MSG-DELIVERY-001/doubled" in found(history)


def test_its_status_is_judged(other_agent):
    history = fresh(other_agent)
    ends_paused(history)
    assert "MODEL-001/wrong-status" in found(history)


def test_only_such_an_agent_gets_a_turn_for_each_message(other_agent):
    history = fresh(other_agent)
    history.calls_of("main", "create")[0].purpose = None
    assert "MSG-DELIVERY-001/skipped" in found(history)


@pytest.mark.parametrize(("note", "codes", "said"), [("failed", [], 1), (None, ["run-failed"], 0)])
def test_only_its_own_error_is_not_held_against_the_server(note, codes, said):
    story = Story()
    story.call("create", purpose="other-agent")
    story.send("Go")
    story.event("error", "It cannot be done.", note=note)
    judgement = success.judge(story.finish())
    assert ([each.code for each in judgement.violations], len(judgement.unjudged)) == (codes, said)
