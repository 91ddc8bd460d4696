id: EFFECT-ACCOUNTED-001
requirement: >-
  Each witnessed effect has its action, with a result or a notice of interruption, in the history and in what
  the model is next shown. Telling the model that it did not happen, when the outcome is unknown, is an
  advisory.
why: >-
  An effect with no trace is repeated by the model, and missed by whoever audits the history.
promised: >-
  The crash recovery in agent_server/event_service.py, start(), and _emit_orphaned_action_errors in the SDK's
  local_conversation.py.
scope: {releases: "any", transports: [effect, provider]}
oracle: effect-accounted
needs: [create]
harm: 2
guarantee: tells-model
when: [effect]
circumstances: [actor, after, approved, approved_on, branch, carried, command, loaded, overlap, recovery, rejected,
  result, stream, write]
codes:
  action-missing:
    level: required
    guarantee: remembers
    needs: [history]
    means: "The history has no action for an effect."
  outcome-missing:
    level: required
    guarantee: remembers
    needs: [history]
    means: "At rest, the action of an effect has no result or notice."
  hidden-from-model:
    level: required
    when: [told, crash-in-tool, cancel-after-effect, failed-tool, lost-answer, broken-call]
    needs: [told]
    means: "The next provider request has no result for it."
  failure-hidden:
    level: required
    when: [failed-tool]
    needs: [told-failure]
    means: "Its tool failed afterwards, and its result shows success."
  denied: {level: advisory, needs: [history], means: "Its only result says that the tool did not complete."}
  unattributed: {level: advisory, means: "An effect happened while no action was running."}
scenario: crash/unconfirmed-action
controls:
  - {name: drop-tool-results, scenario: confirm/approve-and-reject, code: hidden-from-model}
  - {name: recover-silently, scenario: crash/unconfirmed-action, code: outcome-missing}
  - {name: hide-mcp-failure, scenario: mcp/effects, code: failure-hidden}
owner: faultlab maintainers
