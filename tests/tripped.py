"""A pytest plug-in that writes down, in the file TRIPPED, what the oracles' tests have raised.

Each history that trips an oracle is judged again as each kind of agent would have shown it. A code is claimed for a
kind if the lab would call it exercised there.
"""

import inspect
import json
import os
from collections import Counter, defaultdict
from copy import deepcopy
from pathlib import Path

from lab.history.capabilities import FEATURES
from lab.oracles.judgement import Judgement
from lab.oracles.shared.situations import situations_in
from lab.verdicts.contracts import contracts, shipped_oracles
from tests.oracles.kinds import KINDS, as_seen_on

MOST_HISTORIES = 8  # for each test and code, since a property's test makes hundreds
CONTRACT_OF = {shipped_oracles()[each.oracle].__code__: each for each in contracts().values()}
histories = defaultdict(list)  # by contract and code
circumstances = defaultdict(set)  # by contract
kept = Counter()
flag = Judgement.flag


def flag_and_note(self, code, *arguments, **named):
    frame = inspect.currentframe()
    while frame and frame.f_code not in CONTRACT_OF:
        frame = frame.f_back
    if frame:
        contract = CONTRACT_OF[frame.f_code].id
        circumstances[contract] |= set(named)
        test = os.environ["PYTEST_CURRENT_TEST"]
        kept[test, code] += 1
        if kept[test, code] <= MOST_HISTORIES:
            histories[contract, code].append(deepcopy(frame.f_locals["history"]))
    flag(self, code, *arguments, **named)


def under(kind):
    claimed, tripped = set(), set()
    for (name, _), written in histories.items():
        contract = contracts()[name]
        for history in (as_seen_on(kind, each) for each in written):
            if (
                all(map(history.can, contract.needs))
                and (judgement := shipped_oracles()[contract.oracle](history)).exercised
            ):
                present = {*filter(history.can, FEATURES), *situations_in(history)}
                codes = (code for code in contract.codes if contract.could_fire(code, present) is not None)
                claimed |= {f"{name}/{code}" for code in codes}
                tripped |= {f"{name}/{each.code}" for each in judgement.violations}
    return {"claimed": sorted(claimed), "tripped": sorted(tripped)}


def pytest_sessionstart():
    Judgement.flag = flag_and_note


def pytest_sessionfinish():
    Judgement.flag = flag
    found = {
        "codes": ["/".join(each) for each in histories],
        "circumstances": {contract: sorted(names) for contract, names in circumstances.items()},
        "kinds": {kind: under(kind) for kind in KINDS},
    }
    Path(os.environ["TRIPPED"]).write_text(json.dumps(found))
