"""A conversation that is deleted and then created again is another conversation, though it has the same name and id."""

from msgspec import structs

from lab.history.history import TABLES, History


def split_incarnations(history: History) -> None:
    """The facts of each deleted one get a name of their own, such as `main (deleted)`."""
    deleted: set[str | None] = set()
    for call in history.calls:
        if call.op == "delete" and call.outcome == "ok":
            deleted.add(call.conversation)
        elif call.op == "create" and call.outcome != "fail" and call.conversation and call.conversation in deleted:
            deleted.remove(call.conversation)
            _retire(history, call.conversation, call.seq)


def _retire(history: History, name: str, before: int) -> None:
    earlier = sum(each.name.startswith(f"{name} (") for each in history.conversations)
    retired = f"{name} (deleted{f' {earlier + 1}' if earlier else ''})"
    for fact in (fact for table in TABLES for fact in getattr(history, table) if fact.seq < before):
        for field in ("conversation", "forked_from"):
            if getattr(fact, field, None) == name:
                setattr(fact, field, retired)
    old = history.conversation(name)
    history.conversations.append(structs.replace(old, seq=before - 1, forked_from=None))
    old.name = retired
