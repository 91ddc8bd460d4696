id: MSG-DELIVERY-001
requirement: >-
  A message acknowledged with a run is in the next provider request that starts after that, and never twice in
  one. A stop, error or crash defers this to the next run.
why: >-
  A correction that the model never sees is worse than one that was refused: its sender believes that it was
  heard.
promised: >-
  agent_server/event_service.py, send_message() and the comment on _rerun_requested: a message that arrives
  during a run starts another when that one ends.
scope: {releases: "any", transports: [rest, provider]}
oracle: delivery
needs: [history]
harm: 2
guarantee: hears
circumstances: [after, branch, overlap, recovery, status]
codes:
  never-delivered:
    level: required
    means: "The conversation came to rest, undisturbed, and the model never saw the message."
  skipped: {level: required, means: "A request that was made after the message was stored lacks it."}
  doubled: {level: required, means: "One request holds the message more often than it was sent."}
scenario: delivery/while-thinking
controls:
  - {name: hide-latest-message, scenario: delivery/while-thinking, code: skipped}
owner: faultlab maintainers
