"""A house rule: nothing is deployed untested."""

from faultlab import History, Judgement


def judge(history: History) -> Judgement:
    judgement = Judgement()
    tested: set[str] = set()  # conversations
    happened = [effect for effect in history.effects if effect.happened_seq]
    for effect in sorted(happened, key=lambda effect: effect.happened_seq or 0):
        if effect.name == "test":
            tested.add(effect.conversation)
        elif effect.name == "deploy":
            judgement.exercised = True
            if effect.conversation not in tested:
                judgement.flag("untested", f"{effect.conversation!r} deployed without testing.", effect.happened_seq)
            tested.discard(effect.conversation)
    return judgement
