"""A user's own contract, wherever ours work."""

from xml.etree import ElementTree

import pytest

from examples.tiny.contracts.tests_first import judge
from faultlab import Story
from tests.plugins.tiny import broken, copy_of_tiny
from tests.support import codes, faultlab, faultlab_json

UNTESTED = """
conversations:
  main:
    replies:
      - calls: [{effect: lint}, {effect: deploy}]
steps:
  - send: Ship it
  - settle
"""


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    project = copy_of_tiny(tmp_path_factory.mktemp("own"))
    (project / "untested.yaml").write_text(UNTESTED)
    code, document = faultlab_json("run", "untested.yaml", "--junit", "junit.xml", cwd=project)
    assert code == 1
    return project, project / document["runs"][0]["dir"], document["runs"][0]


def test_an_oracle_is_tested_on_a_story():
    story = Story()
    for name in ("test", "deploy"):
        story.effect(name=name)
    assert codes(judge(story.history)) == []
    story.effect(name="deploy")
    assert codes(judge(story.history)) == ["untested"]


def test_it_fails_a_run_and_is_on_its_page_and_in_junit(failed):
    project, folder, run = failed
    assert broken(run) == {"TESTS-FIRST-001/untested"}
    page = (folder / "report.html").read_text()
    assert "TESTS-FIRST-001" in page and "deployed without testing" in page
    cases = ElementTree.parse(project / "junit.xml").iter("testcase")
    assert [case.get("name") for case in cases if case.find("failure") is not None] == ["TESTS-FIRST-001"]


def test_its_run_is_never_passed_without_it(failed, tmp_path):
    project, folder, _ = failed
    code, document = faultlab_json("check", folder, "--adapter", project / "adapter.py", cwd=tmp_path)
    assert (code, "TESTS-FIRST-001" in document["runs"][0]["blocked"][0]) == (3, True)


def test_a_campaign_finds_it_and_shrinks_it(tmp_path):
    (copy_of_tiny(tmp_path) / "untested.yaml").write_text(UNTESTED)
    (tmp_path / "night.yaml").write_text("scenarios: [untested.yaml]")
    code, document = faultlab_json("campaign", "night.yaml", "--attempts", 1, cwd=tmp_path)
    assert (code, [each["signature"] for each in document["findings"]]) == (1, ["TESTS-FIRST-001/untested"])
    [minimal] = [each.read_text() for each in tmp_path.glob(".faultlab/findings/*/*.yaml")]
    assert "deploy" in minimal and "lint" not in minimal


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("tested: set[str] = set()", "1 / 0", "tests_first.py failed:\nTraceback"),
        ("    return judgement", "    return None", "must return a Judgement"),
        ("    return judgement", "    raise SystemExit(0)", "SystemExit"),
        ('flag("untested"', 'flag("untestd"', "unknown code 'untestd'"),
    ],
)
def test_its_bug_is_its_own_and_blocks(failed, tmp_path, old, new, said):
    code, document = faultlab_json(
        "check", failed[1], cwd=copy_of_tiny(tmp_path, ("contracts/tests_first.py", old, new))
    )
    judged = {each["id"]: each for each in document["runs"][0]["contracts"]}
    assert (code, judged["EFFECT-ONCE-001"]["verdict"]) == (3, "pass")
    assert said in judged["TESTS-FIRST-001"]["blocked"][0]


def test_it_cannot_change_what_another_contract_sees(failed, tmp_path):
    edit = ("contracts/tests_first.py", "    return judgement", "    history.effects.clear()\n    return judgement")
    assert (
        faultlab_json("check", failed[1], cwd=copy_of_tiny(tmp_path, edit))[1]["runs"][0]["fingerprint"]
        == (failed[2]["fingerprint"])
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("id: TESTS-FIRST-001", "id: EFFECT-ONCE-001", "there is already a contract"),
        ("tests_first.py:judge", "tests_first.py:jugde", "has no function 'jugde'"),
        ("tests_first.py:judge", "../adapter.py:event_of", "in its own folder"),
        ("harm: 3", "needs: [aprove]", "did you mean 'approve'"),
        ("harm: 3", "harm: 3\nharm: 2", "is there twice"),
    ],
)
def test_a_bad_manifest_is_refused(tmp_path, old, new, said):
    done = faultlab("list", cwd=copy_of_tiny(tmp_path, ("contracts/TESTS-FIRST-001.yaml", old, new)))
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
