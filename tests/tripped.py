"""A pytest plug-in that writes down each code that an oracle raises, as `CONTRACT/code`, in the file TRIPPED."""

import inspect
import os
from pathlib import Path

from lab.oracles import ORACLES
from lab.oracles.judgement import Judgement
from lab.verdicts.contracts import contracts

CONTRACT_OF = {ORACLES[each.oracle].__code__: each.id for each in contracts().values()}
tripped = set()
flag = Judgement.flag


def flag_and_note(self, code, *arguments, **circumstances):
    frame = inspect.currentframe()
    while frame and frame.f_code not in CONTRACT_OF:
        frame = frame.f_back
    if frame:
        tripped.add(f"{CONTRACT_OF[frame.f_code]}/{code}")
    flag(self, code, *arguments, **circumstances)


def pytest_sessionstart():
    Judgement.flag = flag_and_note


def pytest_sessionfinish():
    Judgement.flag = flag
    Path(os.environ["TRIPPED"]).write_text("\n".join(sorted(tripped)))
