"""The schedule's own `expect` steps hold."""

from lab.history.history import History
from lab.oracles.judgement import Judgement


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=bool(history.expectations))
    for each in history.expectations:
        if each.wanted != each.seen:
            message = f"Expected the {each.what} to be {each.wanted}, and it was {each.seen}."
            judgement.flag("unmet", message, each, claim=each.what.split()[0])
    return judgement
