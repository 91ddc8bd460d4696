"""The SDK, installed by itself, holds a conversation."""

from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted

_COMPARED_CHARS = 400  # both texts are cut, in different ways


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=bool(history.programs))
    for program in history.programs:
        asked = [
            request
            for request in history.requests_of(program.conversation)
            if request.seq < program.seq and any(each.text == program.message for each in history.prompt_of(request))
        ]
        if len(program.packages) > 1:
            message = (
                f"Installing the SDK installs all of {', '.join(program.packages)}. Take the others out of its "
                "dependencies."
            )
            judgement.flag("not-alone", message, program)
        if program.exit_code is None:
            judgement.flag("cannot-run", "Installed alone, the SDK does not finish a conversation.", program)
        elif program.exit_code:
            cure = " Declare that dependency, or do without it." * ("No module named" in program.error)
            judgement.flag("cannot-run", f"Installed alone, the SDK fails: {program.error}.{cure}", program)
        elif not asked:
            judgement.flag("wrong-answer", f"The model was never sent {quoted(program.message)}.", program)
        elif not asked[-1].text or program.answer[:_COMPARED_CHARS] != asked[-1].text[:_COMPARED_CHARS]:
            message = f"The model last said {quoted(asked[-1].text)}, and the SDK gave {quoted(program.answer)}."
            judgement.flag("wrong-answer", message, asked[-1], program)
    return judgement
