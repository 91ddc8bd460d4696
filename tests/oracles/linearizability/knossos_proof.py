"""The histories that Knossos publishes get its verdicts. `make knossos KNOSSOS=FOLDER` runs this on a clone of it."""

import os
from pathlib import Path

from tests.support import faultlab_json


def test_knossos_histories_get_its_verdicts():
    folder = Path(os.environ.get("KNOSSOS", ""), "data/cas-register")
    files = sorted([*folder.glob("good/*.edn"), *folder.glob("bad/*.edn")])
    assert len(files) == 120, "KNOSSOS must name a clone of github.com/jepsen-io/knossos, at 9b2c79e"
    _, found = faultlab_json("linearize", *files, "--model", "register")
    expected = [
        "fail" if file.parent.name == "bad" else "pass" if ":invoke" in file.read_text() else "blocked"
        for file in files
    ]
    assert [each["verdict"] for each in found] == expected
    assert expected.count("blocked") == 1
