"""Raw records to facts: the one pass in which an agent's words become the lab's."""

from collections.abc import Sequence

from lab.agents import features
from lab.agents.protocol import Agent
from lab.history import facts, records
from lab.history.history import History
from lab.history.incarnations import split_incarnations
from lab.translate import calls, conducting, decoded, model, streams, witnessed  # noqa: F401 (each registers its handlers)
from lab.translate.causes import attribute_effects
from lab.translate.censuses import attribute_processes
from lab.translate.leaks import find_secrets
from lab.translate.structure import structure_facts
from lab.translate.translation import Translation, translate_record

_ONCE_IN_ACTORS = ("hooks", "max_steps")  # journals before format 3 have only `actors` for these


def translate(entries: Sequence[records.Entry], adapter: Agent) -> History:
    began = entries[0].record if entries else None
    target = (began.declared if isinstance(began, records.RunBegan) else None) or features.declared(adapter)
    servers = (entry.record for entry in entries if isinstance(entry.record, records.ServerChanged))
    to = Translation(adapter, target, one_target=len({server.target for server in servers if server.target}) <= 1)
    capabilities, has = target.capabilities, set(target.features)
    if isinstance(began, records.RunBegan) and began.format < 3 and has:
        has |= {"shell", *(_ONCE_IN_ACTORS if "actors" in has else ())}
    to.add(
        facts.Capability,
        features=sorted(has),
        send_while_running=capabilities.send_while_running,
        consent_by=list(capabilities.consent_by),
        tool_blocks_calls=capabilities.tool_blocks_calls,
        stores_on_ack=capabilities.stores_on_ack,
        shell_tool=target.shell_tool,
        shell_arguments=list(target.shell_arguments),
    )
    for entry in entries:
        to.seq, to.t = entry.seq, entry.t
        translate_record(entry.record, to)
        decoded.decode_record(entry.record, to)
        to.history.add(*structure_facts(entry))
    attribute_processes(entries, to.history)
    attribute_effects(entries, to.history, capabilities.harmless_tools)
    find_secrets(entries, to.history, adapter)
    split_incarnations(to.history)
    return to.history
