"""The routes are those of the manifest, and a protected one gives nothing to a caller with no key."""

from lab.history.facts import Knock, Rule
from lab.history.history import History
from lab.history.routes import route_key
from lab.oracles.judgement import Judgement

_REFUSALS = (401, 403)


def judge_manifest(history: History) -> Judgement:
    listed = _manifest(history)
    judgement = Judgement(exercised=bool(listed and history.routes))
    if not listed:
        return judgement
    judgement.blocked += [f"{each.file} cannot be read: {each.flaw}" for each in history.modules if each.flaw]
    found = {route_key(each.route): each for each in reversed(history.routes) if each.origin != "computed"}
    described = {route_key(each.route) for each in history.routes if each.origin == "openapi"}
    unserved = {route_key(each.route): each for each in history.knocks if not each.served}
    for key, route in found.items():
        if key not in listed:
            where = ", ".join(filter(None, [route.place, "hidden from OpenAPI" * (key not in described)]))
            message = (
                f"{route.route}{f' ({where})' * bool(where)} is not in the route manifest. Remove it, or have it "
                "added there as public or protected."
            )
            judgement.flag("unlisted", message, route, route=key)
    for key, rule in listed.items():
        if rule.kind == "route" and (key not in found or key in unserved) and not judgement.blocked:
            gone = "does not serve" if key in found else "no longer has"
            message = f"The manifest lists {rule.subject}, which the server {gone}. Put it back, or have it retired."
            judgement.flag("missing", message, rule, unserved.get(key), route=key)
    for each in history.routes:
        if each.origin == "computed" and each.route not in history.rules_of("computed"):
            message = (
                f"A route is computed in {each.route}, so it cannot be read from the source. Write it as a literal, "
                "or have that expression added to `computed`."
            )
            judgement.flag("computed", message, each, by=each.route)
    return judgement


def judge_access(history: History) -> Judgement:
    """Flag each route that serves a caller with no key. One that the manifest does not call public is protected."""
    listed, judgement = _manifest(history), Judgement()
    for knock in history.knocks:
        key = route_key(knock.route)
        if not knock.served or (key in listed and "public" in listed[key].allows):
            continue
        if knock.status is None:
            judgement.blocked.append(f"{knock.route} gave no answer to a caller with no key")
        elif breach := _breach(knock):
            message = f"{knock.route} {breach[1]}. Put it behind the key, or have the manifest mark it public."
            judgement.flag(breach[0], message, listed.get(key), knock, route=key)
        else:
            judgement.exercised = True
    return judgement


def _breach(knock: Knock) -> tuple[str, str] | None:
    if not knock.route.startswith("SOCKET "):
        refused = knock.status in _REFUSALS
        return None if refused else ("unprotected", f"answers {knock.status} to a caller with no key")
    if knock.frames:
        return "socket-sends", "sends data to a caller with no key"
    return None if knock.closed else ("socket-stays-open", "stays open for a caller with no key")


def _manifest(history: History) -> dict[str, Rule]:
    return {route_key(each.subject): each for each in history.rules if each.kind in ("route", "optional-route")}
