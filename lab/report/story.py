"""What a run's page says first: the fault, how often each effect happened, and what the model was told next."""

from collections import Counter

from lab.history.facts import Effect, Fact, Request
from lab.history.history import History
from lab.oracles.shared.tools import cause_of
from lab.report.text import one_line
from lab.verdicts.sentences import faults_in

_MOST = 3  # faults, and effects


def story(history: History) -> dict[str, str]:
    """Return the sentences, by their headings. An imported log has no witness, and so no story."""
    if any(each.imported for each in history.conversations) or not history.conversations:
        return {}
    faults = sorted(faults_in(history))
    done = _listed(list(dict.fromkeys(words for _, words in faults)))
    happened = [each for each in history.effects if each.happened_seq]
    counts = Counter(_named(history, each) for each in happened)
    names = dict.fromkeys(_named(history, each) for each in history.effects if each.answer != "aside")
    told = {
        "The fault": f"{done[0].upper()}{done[1:]}" if done else _other_faults(history),
        "The effect": _listed([f"{name} {_times(counts[name])}" for name in names]) or "There was none.",
    }
    if happened:
        under_way = [each for each in happened if faults and each.open_at(faults[0][0])]
        told["The model"] = _told_next(history, (under_way or happened)[0])
    return told


def _listed(parts: list[str]) -> str:
    more = [f"and {len(parts) - _MOST} more"] * (len(parts) > _MOST)
    return "; ".join([*parts[:_MOST], *more]) + "." * bool(parts)


def _other_faults(history: History) -> str:
    return _listed(list(dict.fromkeys(f"{each.kind} {each.subject}" for each in history.faults))) or "There was none."


def _times(count: int) -> str:
    return {0: "did not happen", 1: "happened once", 2: "happened twice"}.get(count, f"happened {count} times")


def _named(history: History, effect: Effect) -> str:
    call = cause_of(history, effect)
    return (call and call.shown) or repr(effect.name)


def _told_next(history: History, effect: Effect) -> str:
    later = (each for each in history.requests_of(effect.conversation) if each.seq > (effect.happened_seq or 0))
    name = _named(history, effect)
    if not (request := next(later, None)):
        return f"It was not asked again after {name}."
    prompt = history.prompt_of(request)
    if results := [each.text for each in prompt if effect.call_id and each.result_of == effect.call_id]:
        return f"Its next prompt gave the result of {name} as: {one_line(results[-1], 200)}"
    if any(effect.call_id in each.calls for each in prompt):
        return f"Its next prompt had the call of {name}, with no result."
    if request.partial or effect.seq in request.quotes:
        return f"Its next prompt had no result of {name} that the lab can read."
    return f"Its next prompt said nothing of {name}."


def views(history: History) -> dict[int | None, str]:
    """Return whose view each record is. A finding is about that of its last piece of evidence."""
    found: dict[int | None, str] = {}

    def note(fact: Fact, words: str) -> None:
        found[fact.seq] = found[getattr(fact, "end_seq", None)] = words

    for call in history.calls:
        note(call, "the client's history" if call.op == "history" else "the answer to the client")
    for told in (*history.frames, *history.updates, *history.turns, *history.statuses):
        found.setdefault(getattr(told, "end_seq", None) or told.seq, "what the client was told")
    for read in history.reads:
        note(read, "the stored files" if read.via == "disk" else "the client's history")
    for request in history.requests:
        found[request.seq] = "the model's prompt"
    for effect in history.effects:
        found[effect.seq] = found[effect.happened_seq] = "the outside world"
    for census in history.censuses:
        note(census, "the list of processes")
    return found


def prompts(history: History) -> dict[int, dict[str, object]]:
    """Return each request's messages, by its record. Those that it shares with the last request are only counted."""
    found: dict[int, dict[str, object]] = {}
    last: dict[tuple[str, str], tuple[int, list[tuple[str, str]]]] = {}
    for request in history.requests:
        before, earlier = last.get((request.conversation, request.actor), (0, []))
        messages = _messages(history, request)
        same = next((n for n, pair in enumerate(zip(earlier, messages, strict=False)) if pair[0] != pair[1]), None)
        same = min(len(earlier), len(messages)) if same is None else same
        dropped = sum((Counter(earlier[same:]) - Counter(messages[same:])).values())
        rest = [(*each, each not in earlier[same:]) for each in messages[same:]]
        found[request.seq] = {"before": before, "same": same, "dropped": dropped, "rest": rest}
        last[request.conversation, request.actor] = request.seq, messages
    return found


def _messages(history: History, request: Request) -> list[tuple[str, str]]:
    calls = {each.call_id: f"{each.tool} {each.arguments}" for each in history.tool_calls if each.seq < request.seq}
    return [
        (each.role, "\n".join(filter(None, [each.text, *(f"calls {calls.get(one, one)}" for one in each.calls)])))
        for each in history.prompt_of(request)
    ]
