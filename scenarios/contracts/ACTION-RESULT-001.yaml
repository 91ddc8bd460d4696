id: ACTION-RESULT-001
requirement: >-
  An action gets one result, which descends from it where events have parents. Calls and results pair up in
  every provider request.
why: >-
  Real providers refuse a request whose calls and results do not pair up, and since the history is resent each
  turn, the conversation is then dead for good.
promised: >-
  The docstring of _emit_orphaned_action_errors in the SDK's local_conversation.py, and the comment on
  parenting the recovery result in agent_server/event_service.py, start().
scope: {releases: "any", transports: [disk, provider]}
oracle: action-result
harm: 2
from_log: true
guarantee: goes-on
when: [tool-call, message-after-fault]
circumstances: [actor, after, approved, approved_on, between, branch, by, carried, loaded, log, overlap, recovery,
  rejected, stream, write]
codes:
  result-missing:
    level: required
    guarantee: remembers
    when: [tool-call]
    needs: [history]
    means: "The model was asked again while an action had no result."
  result-doubled: {level: required, needs: [history], means: "An action has several results."}
  result-without-action: {level: required, needs: [history], means: "A result has no action."}
  result-misparented: {level: required, needs: [tree], means: "A result is not below its action in the tree."}
  result-without-call: {level: required, means: "A provider request holds a result without its call."}
  call-without-result: {level: required, means: "A provider request holds a call without its result."}
  result-out-of-place:
    level: required
    means: "A provider request holds another message between a call and its result."
  result-repeated: {level: required, means: "A provider request holds two results for one call."}
  call-repeated: {level: required, means: "A provider request holds one call twice."}
  empty-content: {level: required, means: "A provider request holds an empty message, where its dialect forbids that."}
  invalid-field:
    level: required
    means: "A provider request holds a field that its dialect forbids, such as unsigned thinking."
  unreadable-request: {level: required, means: "A provider request does not parse."}
  started-again:
    level: required
    guarantee: acts-once
    when: [imported]
    means: "In an imported log, a run that was cut off under an action began it again, with no notice."
  resumed-after-error:
    level: advisory
    guarantee: acts-once
    when: [imported]
    means: "In an imported log, a run failed between an action and its result."
scenario: crash/unconfirmed-action
controls:
  - {name: misparent-recovery, scenario: crash/unconfirmed-action, code: result-misparented}
owner: faultlab maintainers
