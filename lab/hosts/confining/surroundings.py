"""What a server finds around it: an environment with nothing of the user's in it."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

PROGRAMS = {"bash": "every run", "git": "every run", "curl": "effects", "tmux": "the default terminal"}
"""Those that a server finds on its PATH wherever they are installed, and what each is for."""

PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")
TRUST_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "AWS_CA_BUNDLE")
"""Those by which the usual clients are given a certificate authority."""
_USUAL_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


def bare_environment(folder: Path, closed_port: int, allowed: Iterable[str] = ()) -> dict[str, str]:
    """Return a server's environment, and make its home in `folder`. `closed_port` refuses connections, and is the
    proxy for all but loopback and the hosts that are `allowed`."""
    for name in ("home", "tmp"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    found = [os.path.dirname(path) for program in PROGRAMS if (path := shutil.which(program))]
    folders = dict.fromkeys([*(each for each in found if each not in _USUAL_PATH), *_USUAL_PATH])
    return {
        **dict.fromkeys(PROXY_VARIABLES, f"http://127.0.0.1:{closed_port}"),
        "no_proxy": ",".join(dict.fromkeys(["127.0.0.1", "localhost", *allowed])),
        "PATH": os.pathsep.join(folders),
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "TMUX_TMPDIR": str(folder),
        "SSL_CERT_DIR": str(folder / "tmp"),  # nothing here speaks TLS, and each new HTTP client would load every root
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "PYTHONUNBUFFERED": "1",
        "DO_NOT_TRACK": "1",
    }
