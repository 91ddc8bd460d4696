"""The lab's image, as far as it can be checked without building it."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def test_the_files_copied_into_the_image_are_enough_to_build_the_wheel(tmp_path):
    for line in (ROOT / "infra/lab.Dockerfile").read_text().splitlines():
        if not line.startswith("COPY "):
            continue
        _, *sources, destination = line.split()
        folder = tmp_path / destination.lstrip("/")
        folder.mkdir(parents=True, exist_ok=True)
        for source in sources:
            if (ROOT / source).is_dir():
                shutil.copytree(ROOT / source, folder, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / source, folder)

    uv = Path(sys.executable).with_name("uv")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, tmp_path / "source"], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {"faultlab/lab/__init__.py", "faultlab/scenarios/crash/approved-action.yaml"} <= set(wheel.namelist())
