"""Odd things that once passed in silence, on the real server."""

import pytest
import yaml

from lab.explore.scenarios import fix_points
from lab.schedule import drafts
from lab.schedule.catalog import SHIPPED, shipped
from tests.support import faultlab, faultlab_json

ANALYZER = "POST /api/conversations/${conversation}/security_analyzer"


def variant(scenario, **changes):
    return drafts.from_text(shipped()[scenario].read_text()) | changes


def test_a_payment_that_an_mcp_server_makes_twice_is_a_doubled_effect(play):
    draft = variant("delivery/mcp-effect", when=[{"at": "store/main/observation", "do": [{"disk": "fail"}]}])
    draft["steps"][-2] = {"run": None}
    played = play(drafts.as_text(draft))
    assert (played.verdicts["EFFECT-ONCE-001"], played.result.defects) == ("fail", {"D24"})


def test_an_mcp_server_that_stays_dead_is_an_advisory(play):
    draft = variant("delivery/mcp-effect", exercises=[], steps=[{"send": "Pay"}])
    main = draft["conversations"]["main"]
    main["confirm"], main["files"]["bank.sh"] = "never", main["files"]["bank.sh"].replace("${effect.pay}", "exit 1;")
    played = play(drafts.as_text(draft))
    assert (played.result.verdict, {each.code for each in played.violations}) == ("pass", {"tool-error", "stays-dead"})


@pytest.mark.parametrize("command", ["cd /tmp && ${effect.deploy} && echo ok", "bash deploy.sh"])
def test_an_effect_in_a_longer_command_or_a_script_is_judged(play, command):
    played = play(f"""
        conversations:
          main: {{files: {{deploy.sh: "${{effect.deploy}}"}}, replies: [{{calls: [{{shell: "{command}"}}]}}]}}
        when: [{{at: store/main/observation, do: [{{disk: fail}}]}}]
        steps: [{{send: Go}}, settle, run]
    """)
    assert played.verdicts["EFFECT-ONCE-001"] == "fail"


def test_a_refused_request_is_shown_unless_its_status_was_expected(play):
    played = play(f"""
        steps:
          - {{request: "{ANALYZER}", body: {{}}}}
          - request: POST /api/conversations/${{conversation}}/condense
          - {{request: GET /no/such/route, status: 404}}
          - {{request: GET /alive, status: 401}}
    """)
    assert played.signatures == {"EXPECT-001/unmet/claim=answer,of=to-GET-alive,seen=200,wanted=401"}
    assert "2 unjudged" in faultlab("check", played.folder.path).stdout
    said, document = faultlab("check", played.folder.path, "-v").stdout, faultlab_json("check", played.folder.path)[1]
    assert [each["reason"].split(" was refused with ")[1][:3] for each in document["unjudged"]] == ["422", "409"]
    assert all(f"unjudged: {each['reason']}" in said for each in document["unjudged"])


def test_a_risky_action_is_judged_and_what_is_new_is_not_told_as_known(play, tmp_path):
    played = play(f"""
        conversations:
          main:
            replies:
              - calls: [{{tool: terminal, arguments: {{command: "${{effect.drop}}", security_risk: HIGH}}}}]
        steps:
          - {{request: "{ANALYZER}", body: {{security_analyzer: {{kind: LLMSecurityAnalyzer}}}}}}
          - request: POST /api/conversations/${{conversation}}/confirmation_policy
            body: {{policy: {{kind: ConfirmRisky}}}}
          - kill
          - start
          - send: Drop it
    """)
    (tmp_path / "known.yaml").write_text(yaml.safe_dump(yaml.safe_load((SHIPPED / "exceptions.yaml").read_text())[:1]))
    done = faultlab("check", played.folder.path, "--known", tmp_path / "known.yaml", "--verbose")
    lines = done.stdout.partition("A tool acts once")[0].splitlines()[:-1]
    before, _, after = "\n".join(lines).partition("Known as D1")
    assert (done.returncode, played.verdicts["EFFECT-CONSENT-001"]) == (1, "fail")
    assert "new setting-lost: After a restart, 'main' has security_analyzer" in before
    assert "unapproved" in after and "has security_analyzer" not in after
    assert lines[-1].startswith("new: ")  # the guarantees and the counts follow


def test_a_counted_point_still_works_says_that_it_can_move_and_can_be_renamed(play):
    draft = variant(
        "crash/after-observation", when=[{"at": "store/main/base_state#5", "do": [{"kill": None}, {"start": None}]}]
    )
    played = play(drafts.as_text(draft))
    [parked] = [each for each in played.history.points if each.parked]
    assert played.result.unjudged == (
        f"the point store/main/base_state#5 can move when a racing write comes first; here it was {parked.moment}",
    )
    fix_points(draft, played.history)
    again = play(drafts.as_text(draft))
    assert (again.result.unjudged, again.result.fingerprint) == ((), played.result.fingerprint)
    assert f"{parked.moment}" in again.folder.schedule.read_text()
