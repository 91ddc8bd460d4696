"""The shipped pull-request roster, on the release's source: admitted within its budget of 15 minutes."""

import json
import subprocess
import sys
import tempfile
import time

from harness import ROOT

sys.path.insert(0, str(ROOT))

from tests.packs.admission.sources import release_source

BUDGET_S = 900


def faultlab(folder, *arguments):
    began = time.monotonic()
    argv = [sys.executable, ROOT / "faultlab.py", *arguments, "--json"]
    document = json.loads(subprocess.run(argv, cwd=folder, stdout=subprocess.PIPE).stdout)
    seconds = time.monotonic() - began
    print(f"{' '.join(map(str, arguments[:2]))}: {seconds:.0f} s, exit code {document.get('exit_code', 0)}", flush=True)
    for each in (*document.get("proofs", ()), *document.get("entries", ())):
        if each["verdict"] != "pass":
            print(f"  {each['name']}: {each['verdict']}: {each.get('detail') or each.get('reasons')}")
    return document, seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        faultlab(folder, "bundle", "keygen", "owner")
        digest = faultlab(folder, "bundle", "build")[0]["bundle"]
        if not faultlab(folder, "bundle", "activate", digest, "--key", "owner.key")[0].get("activated"):
            return 1
        keys = ("--owner", "owner.pub", "--key", "owner.key")
        admitted, seconds = faultlab(folder, "admit", "--target", release_source(), *keys, "--jobs", "2")
        verified = faultlab(folder, "verify", admitted["attestation"], "--owner", "owner.pub")[0]
    print(f"{len(admitted['entries'])} entries take {seconds / BUDGET_S:.2f} of the budget (at most 1)")
    return 0 if verified["admitted"] and seconds <= BUDGET_S else 1


if __name__ == "__main__":
    sys.exit(main())
