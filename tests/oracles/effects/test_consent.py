from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import consent
from lab.oracles.history import settings
from tests.support import Story, codes


def propose(story, *, ask=True):
    request = story.request("go")
    story.add(facts.ToolCall, call_id="c1", request=request.seq, arguments="${effect.deploy}")
    if ask:
        story.status("waiting_for_confirmation")


@given(st.lists(st.sampled_from(["approve", "run", "send", "queue", "reject", "pause"]), max_size=4))
def test_an_effect_needs_an_approval_that_came_before_any_rejection(ops):
    story = Story(confirm="always")
    story.send("go")
    propose(story)
    for op in ops:
        story.call(op)
    story.effect()
    decisive = [op for op in ops if op not in ("queue", "pause")]
    if decisive[:1] == ["reject"]:
        expected = ["after-rejection"]
    elif {"approve", "run"} & set(decisive):
        expected = []
    else:
        expected = ["approved-by-message" if decisive else "unapproved"]
    assert codes(consent.judge(story.finish())) == expected


@given(
    st.sampled_from(["always", "never"]),
    st.lists(st.tuples(st.sampled_from(["always", "never"]), st.sampled_from(["ok", "fail", "unknown"])), max_size=3),
)
def test_an_unasked_effect_is_a_violation_only_under_a_policy_that_surely_held(created, changes):
    story, possible, stragglers = Story(confirm=created), {created}, set()
    for name, outcome in changes:
        story.call("confirm", name, outcome=outcome)
        if outcome == "unknown":  # it may take effect at any later time
            stragglers.add(name)
        possible = {name} if outcome == "ok" else possible
    propose(story, ask=False)
    story.effect()
    assert bool(consent.judge(story.finish()).violations) == (possible | stragglers == {"always"})


def test_a_refused_approval_and_a_full_server_approve_nothing():
    story = Story(confirm="always")
    propose(story)
    story.call("approve", outcome="fail", status=409)
    story.call("send", status=429, busy=True)
    story.effect()
    assert codes(consent.judge(story.finish())) == ["unapproved"]


def published(story, name, value):
    socket = story.socket(own=True, observer="lab")
    story.add(facts.Setting, socket=socket.seq, name=name, value=value)


@given(st.sampled_from(["always", "never"]), st.sampled_from(["always", "never"]))
def test_an_acknowledged_policy_survives_a_restart(acknowledged, loaded):
    story = Story()
    published(story, "confirm", "never")
    story.call("confirm", acknowledged)
    story.restart()
    published(story, "confirm", loaded)
    assert codes(settings.judge(story.finish())) == ["setting-lost"] * (acknowledged != loaded)


def test_another_setting_may_change_only_if_a_call_could_have_changed_it():
    def found(between):
        story = Story()
        published(story, "model", "one")
        between(story)
        story.restart()
        published(story, "model", "two")
        return [each.code for each in settings.judge(story.finish()).violations]

    assert (found(lambda story: None), found(lambda story: story.call("write"))) == (["setting-lost"], [])


@given(st.booleans(), st.booleans(), st.booleans())
def test_keys_and_secrets_survive_where_the_server_can_store_them(keeps, right_key, got_secret):
    story = Story()
    story.history.servers[0].keeps_secrets = keeps
    story.restart()
    story.request(right_key=right_key)
    story.effect(secret="TOKEN", got_secret=got_secret)
    lost = ["model-key-lost"] * (not right_key) + ["secret-lost"] * (not got_secret)
    assert [each.code for each in settings.judge(story.finish()).violations] == lost * keeps
