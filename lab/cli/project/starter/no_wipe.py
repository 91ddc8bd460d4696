from faultlab import History, Judgement


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for effect in history.effects:
        judgement.exercised = True  # only a run that could have broken the contract may pass it
        if effect.name == "wipe" and effect.happened_seq:
            judgement.flag("wiped", f"{effect.conversation!r} wiped its data.", effect.happened_seq)
    return judgement
