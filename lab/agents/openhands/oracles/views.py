"""All ways of reading one history agree: each order, page size, filter and count, and a fork with its source."""

from faultlab import History, Judgement, facts, judging


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for view in history.views:
        name = view.conversation
        if view.end_seq and not judging.deposed(history, name, view.server, view.end_seq):
            _check_view(history, view, judgement)
    for conversation in history.conversations:
        _check_fork(history, conversation, judgement)
    for listing in history.listings:
        judgement.exercised |= len(listing.ids) > 1
        if flaw := _listing_flaw(listing):
            judgement.flag(flaw[0], f"The answer to {listing.query} {flaw[1]}.", listing.call, listing, how="listing")
    return judgement


def _listing_flaw(listing: facts.Listing) -> tuple[str, str] | None:
    ids = list(filter(None, listing.ids))
    if listing.page_size and len(listing.ids) > listing.page_size:
        return "page-too-long", f"has a page of {len(listing.ids)} items"
    if len(set(ids)) < len(ids):
        return "views-differ", "has an item twice"
    if not all(listing.matches):
        return "views-differ", "has an item that its filter rules out"
    for whole in dict.fromkeys(filter(None, listing.wholes)):
        numbers = [number for of, number in zip(listing.wholes, listing.numbers, strict=True) if of == whole]
        if numbers != sorted(numbers, reverse=listing.descending):
            return "out-of-order", f"has the pieces of one output in the order {', '.join(map(str, numbers[:12]))}"
    keys = list(filter(None, listing.sorted_by))
    if keys != sorted(keys, reverse=listing.descending):
        return "out-of-order", "is not in the order that was asked for"
    return None


def _all_text(event: facts.Event) -> str:
    return f"{event.text} {event.aside}".removesuffix(" ")


def _selects(view: facts.View, event: facts.Event) -> bool:
    is_message = event.kind.endswith("_message") or event.note == "prompt"
    return (
        view.event_id in (None, event.id)
        and view.native_kind in (None, event.native_kind)
        and view.source in (None, event.source)
        and (view.containing is None or (is_message and view.containing.lower() in _all_text(event).lower()))
        and (view.since is None or event.timestamp >= view.since)
        and (view.until is None or event.timestamp < view.until)
    )


def _selected(history: History, view: facts.View, read: facts.Read | None) -> list[facts.Event]:
    events = (history.event(view.conversation, event_id) for event_id in (read.ids if read else ()))
    return [event for event in events if event and _selects(view, event)]


def _check_view(history: History, view: facts.View, judgement: Judgement) -> None:
    """Flag a view that lacks what the whole read before it had, or has more than the one after it."""
    name = view.conversation
    reads = [
        e
        for e in history.reads_of(name, "rest")
        if not judging.deposed(history, name, e.server, e.end_seq or judging.END)
    ]
    before = next((read for read in reversed(reads) if read.ended_before(view.seq)), None)
    after = next((read for read in reads if view.ended_before(read.seq)), None)
    damage = (each for each in history.faults if (each.kind, each.conversation) == ("damage", name))
    if any((before.seq if before else 0) < each.seq < (after.seq if after else judging.END) for each in damage):
        return
    texts = [_all_text(each) for each in history.log(name) if each.kind.endswith("_message")]
    if after is None or (view.containing and any(len(text) > facts.TEXT_CHARS or "${" in text for text in texts)):
        judgement.unjudged.append(f"the answer to {view.query} has no whole history to be compared with")
        return
    judgement.exercised = True
    due, possible = _selected(history, view, before), _selected(history, view, after)
    if flaw := _count_flaw(view, due, possible) if view.how == "count" else _list_flaw(view, due, possible, after):
        code, what = flaw
        judgement.flag(code, f"The answer to {view.query} {what}.", before, view, view.end_seq, after, how=view.how)


def _count_flaw(view: facts.View, due: list[facts.Event], possible: list[facts.Event]) -> tuple[str, str] | None:
    if view.count is not None and len(due) <= view.count <= len(possible):
        return None
    return "miscounted", f"is {view.count}, where the history has {len(possible)} such events"


def _list_flaw(
    view: facts.View, due: list[facts.Event], possible: list[facts.Event], whole: facts.Read
) -> tuple[str, str] | None:
    got, allowed = set(view.ids), [event.id for event in (reversed(possible) if view.newest_first else possible)]
    if view.page_size and view.longest_page > view.page_size:
        return "page-too-long", f"has a page of {view.longest_page} events"
    if len(got) < len(view.ids):
        return "views-differ", "has an event twice"
    if extra := got - set(allowed):
        return "views-differ", f"has {len(extra)} events that it should not"
    if view.ids != [event_id for event_id in allowed if event_id in got]:
        return "views-differ", "is in another order than the history"
    # Of an answer whose later pages were not asked for, only what comes before its last event is due.
    reached = allowed if view.complete else allowed[: allowed.index(view.ids[-1])] if view.ids else []
    absent = set(reached) - got
    if lacking := [event for event in due if event.id in absent]:
        return "views-differ", f"lacks the {judging.describe(lacking[0])}"
    digests = dict(zip(whole.ids, whole.digests, strict=True))
    if any(digests[event_id] != digest for event_id, digest in zip(view.ids, view.digests, strict=True)):
        return "views-differ", "has other content for an event than the history"
    return None


def _check_fork(history: History, fork: facts.Conversation, judgement: Judgement) -> None:
    source, made = fork.forked_from, judging.creation(history, fork.name)
    if (
        not (source and made)
        or judging.damaged(history, source)
        or judging.deposed(history, source, made.server, made.seq)
    ):
        return
    copies, original = history.reads_of(fork.name, "disk"), history.last_read(source)
    if not (copies and original):
        return
    judgement.exercised = True
    copy = copies[0]
    due = [event for event in history.log(source) if event.seq < made.seq and event.kind != "state"]
    ours = [(e, digest) for e, digest in zip(copy.ids, copy.digests, strict=True) if history.event(source, e)]
    theirs = [(e, digest) for e, digest in zip(original.ids, original.digests, strict=True) if e in copy.ids]
    if lacking := [event for event in due if event.id not in copy.ids]:
        message = f"The fork {fork.name!r} lacks the {judging.describe(lacking[0])} of {source!r}."
        judgement.flag("fork-differs", message, lacking[0], made, copy)
    elif [each for each in ours if each[0] in original.ids] != theirs:
        message = f"The fork {fork.name!r} has the events of {source!r} in another order, or with other content."
        judgement.flag("fork-differs", message, made, copy, original)
