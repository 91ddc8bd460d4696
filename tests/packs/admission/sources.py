"""The default release's source, from the package index."""

import io
import tarfile
import tomllib
import urllib.request

from lab.agents.openhands.target import DEFAULT_RELEASE, PACKAGES
from lab.hosts.installing.cache import cached
from lab.hosts.installing.tools import run_uv


def release_source():
    """A folder with the unpacked sdists, named as in a checkout. Copy it before changing it."""

    def fetch(folder):
        for name in (*PACKAGES, "openhands-workspace"):
            how = ("--quiet", "--no-deps", "--format=pylock.toml", "--python-version=3.12")
            [package] = tomllib.loads(run_uv("pip", "compile", "-", *how, stdin=f"{name}=={DEFAULT_RELEASE}"))[
                "packages"
            ]
            with (
                urllib.request.urlopen(package["sdist"]["url"]) as got,
                tarfile.open(fileobj=io.BytesIO(got.read())) as tar,
            ):
                tar.extractall(folder, filter="data")
            (folder / f"{name.replace('-', '_')}-{DEFAULT_RELEASE}").rename(folder / name)

    return cached(f"sdists/{DEFAULT_RELEASE}", fetch)
