import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.packs.structure.oracles import standalone
from lab.packs.structure.oracles.routes import judge_access, judge_manifest
from tests.support import Story, codes

ROUTES = st.sets(st.sampled_from(["GET /a", "POST /a", "GET /a/{id}", "SOCKET /a", "GET /b"]))


def with_manifest(routes, kind="route", mark="protected", story=None):
    story = story or Story()
    for route in routes:
        story.add(facts.Rule, kind=kind, subject=route, allows=[mark])
    return story


@given(ROUTES, ROUTES, ROUTES, ROUTES)
def test_the_manifest_equals_the_routes_in_both_directions(listed, optional, described, declared):
    optional -= listed
    story = with_manifest(optional, "optional-route", story=with_manifest({"GET /", *listed}))
    for origin, routes in (("openapi", {"GET /", *described}), ("source", declared)):
        for route in routes:
            story.add(facts.Route, route=route.replace("{id}", "{name:path}"), origin=origin)
    real = described | declared
    assert codes(judge_manifest(story.history)) == ["missing"] * len(listed - real) + ["unlisted"] * len(
        real - listed - optional
    )


def test_a_route_that_is_declared_and_not_served_is_missing_and_a_computed_one_needs_leave():
    story = with_manifest(["GET /a"])
    story.add(facts.Route, route="GET /a", origin="source")
    story.add(facts.Route, route="m.f(path)", origin="computed")
    story.add(facts.Knock, route="GET /a", status=404, served=False)
    assert codes(judge_manifest(story.history)) == ["computed", "missing"]
    story.add(facts.Rule, kind="computed", subject="m.f(path)")
    assert codes(judge_manifest(story.history)) == ["missing"]


@given(st.integers(200, 599), st.sampled_from(["public", "protected", None]))
def test_only_401_and_403_are_refusals_unless_the_route_is_public(status, mark):
    story = with_manifest(["GET /a"] if mark else [], mark=mark)
    story.add(facts.Knock, route="GET /b", status=401)
    story.add(facts.Knock, route="GET /a", status=status)
    assert codes(judge_access(story.history)) == ["unprotected"] * (mark != "public" and status not in (401, 403))


@pytest.mark.parametrize(
    ("knock", "expected"),
    [
        ({"status": 403}, []),
        ({"status": 101}, []),
        ({"status": 101, "frames": 1}, ["socket-sends"]),
        ({"status": 101, "closed": False}, ["socket-stays-open"]),
    ],
)
def test_a_socket_closes_without_sending(knock, expected):
    story = Story()
    story.add(facts.Knock, route="SOCKET /a", **knock)
    assert codes(judge_access(story.history)) == expected


def test_no_answer_proves_nothing():
    story = Story()
    story.add(facts.Knock, route="GET /a", status=None)
    assert "gave no answer" in judge_access(story.history).blocked[0]


@pytest.mark.parametrize(
    ("shown", "program", "expected"),
    [
        ("Hello", {}, []),
        ("Other", {}, ["wrong-answer"]),
        ("Hello", {"answer": "Made up."}, ["wrong-answer"]),
        ("Hello", {"exit_code": 1}, ["cannot-run"]),
        ("Hello", {"exit_code": None}, ["cannot-run"]),
        ("Hello", {"packages": ["sdk", "tools"]}, ["not-alone"]),
    ],
)
def test_the_sdk_must_ask_the_model_and_give_its_answer(shown, program, expected):
    story = Story()
    story.request(shown, text="Done.")
    story.add(facts.Program, **{"message": "Hello", "answer": "Done.", "packages": ["sdk"]} | program)
    assert codes(standalone.judge(story.history)) == expected
