"""`controls` and `track-record`. `make controls` and `make track-record` run all of them."""

import pytest

from lab.errors import Blocked
from lab.targets.openhands.patches import PATCHES, patched
from lab.targets.openhands.target import has
from tests.support import faultlab, faultlab_json


@pytest.mark.server
@pytest.mark.slow
def test_a_patched_server_is_caught_and_its_twin_is_clear(tmp_path):
    code, document = faultlab_json("controls", "run-tool-twice", "--store", tmp_path)
    [proof] = document["proofs"]
    assert (code, proof["name"], proof["bad"]["state"], proof["good"]["state"]) == (
        0,
        "run-tool-twice",
        "shown",
        "clear",
    )
    assert "happened twice" in proof["detail"]


@pytest.mark.parametrize("name", PATCHES)
def test_every_patch_applies_to_the_default_target(target, name):
    assert has(target, PATCHES[name].file, PATCHES[name].needs)


def test_a_patch_that_does_not_apply_blocks(target, tmp_path):
    elsewhere = type(target)(label="empty", release=None, python=target.python, code=str(tmp_path), packages={})
    with pytest.raises(Blocked, match="does not apply"):
        patched(elsewhere, "run-tool-twice", tmp_path / "overlay")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["controls", "run-tool-twise"], "did you mean 'run-tool-twice'"), (["track-record", "F99"], "unknown past bug")],
)
def test_an_unknown_name_is_refused(tmp_path, arguments, said):
    done = faultlab(*arguments, cwd=tmp_path)
    assert (done.returncode, said in done.stderr, list(tmp_path.iterdir())) == (2, True, [])
