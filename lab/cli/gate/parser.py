"""The options of `bundle`, `admit` and `verify`."""

from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial


def add_gate_commands(
    command: Callable[..., ArgumentParser], bundle: ArgumentParser, installs: Callable[[ArgumentParser], None]
) -> None:
    action = partial(command, store=False, plugins=False, under=bundle.add_subparsers(metavar="ACTION", required=True))
    keygen = action("keygen", "gate.bundle:keygen", "make an Ed25519 key")
    keygen.add_argument("name", metavar="NAME", help="writes NAME.key and NAME.pub")
    init = action("init", "gate.bundle:init", "copy the shipped contracts, scenarios and exceptions, to edit them")
    init.add_argument("folder", metavar="DIR")

    build = action(
        "build", "gate.bundle:build", "put them under one digest, with this faultlab and its dependencies", plugins=True
    )
    build.add_argument("folder", nargs="?", metavar="DIR", help="as `init` makes it (default: what is shipped)")
    build.add_argument(
        "--roster", default="pull-request", metavar="CAMPAIGN", help="a name or a file (default: %(default)s)"
    )
    build.add_argument("--baseline", metavar="RELEASE", help="gives the exceptions and the OpenAPI baseline")
    build.add_argument("--python", metavar="PATH", help="as for run")

    diff = action("diff", "gate.bundle:diff", "list each weakening from one bundle to another")
    for name in ("old", "new"):
        diff.add_argument(name, metavar=name.upper(), help="a digest or its start, a file, or active")
    diff.add_argument("--owner", metavar="FILE", help="the owner's public key, which `active` needs")

    activate = action("activate", "gate.bundle:activate", "sign a bundle, once its controls are caught", store=True)
    activate.add_argument("bundle", metavar="BUNDLE", help="a digest or its start, or a file")
    activate.add_argument("--key", required=True, metavar="FILE", help="the owner's private key")

    # These two often run inside the candidate, so they read no settings and load only the code in the bundle.
    admit = command(
        "admit",
        "gate.admit:admit",
        "build a candidate, confined, and play the active bundle's roster on it",
        plugins=False,
    )
    admit.add_argument("--target", required=True, metavar="T", help="a source folder, git+URL@REV or a release")
    admit.add_argument("--base", metavar="REV", help="attest the candidate's merge base with this")
    admit.add_argument("--key", metavar="FILE", help="sign an attestation with this private key")
    admit.add_argument("--out", metavar="DIR", help="where to write it (default: in the store)")
    admit.add_argument("--unconfined", action="store_true", help="let the candidate run as you; the result says so")

    verify = command(
        "verify", "gate.admit:verify", "check an attestation, and judge its journals again", store=False, plugins=False
    )
    verify.add_argument("attestation", metavar="DIR", help="what `admit` wrote")
    verify.add_argument("--signer", metavar="FILE", help="the public half of admit's --key (default: the owner's)")
    verify.add_argument("--head", metavar="COMMIT", help="fail unless this was the candidate")
    verify.add_argument("--base", metavar="COMMIT", help="fail unless this was its merge base")
    verify.add_argument("--target", metavar="T", help="fail unless this source was the candidate")
    verify.add_argument("--unconfined", action="store_true", help="accept a candidate that ran unconfined")

    for sub in (activate, admit):
        installs(sub)
    for sub in (admit, verify):
        sub.add_argument("--owner", required=True, metavar="FILE", help="the owner's public key")
        sub.add_argument("--bundle", metavar="DIGEST", help="refuse a gate in which another bundle is active")
    for sub in (build, diff, activate, admit, verify):
        sub.add_argument("--gate", default="faultlab-gate", metavar="DIR", help="its bundles (default: %(default)s)")
