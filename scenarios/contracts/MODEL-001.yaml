id: MODEL-001
requirement: Each answer, and each status at rest, is one that an independent model of the conversation predicts.
why: >-
  Clients decide what to show, and what to send next, from answers and statuses. One that the lifecycle does not allow
  leaves them waiting for ever, or runs what a user has stopped.
promised: >-
  The documented answers of the routes in agent_server/conversation_router.py and event_router.py, and the docstrings of
  run, pause, interrupt and reject_pending_actions in sdk/conversation/impl/local_conversation.py.
scope: {releases: "any", transports: [rest, provider]}
oracle: predictions
needs: [state-model]
circumstances: [after, got, op, predicted, seen, status, step]
codes:
  wrong-answer: {level: required, means: "A call was accepted where it should be refused, or the reverse."}
  wrong-status: {level: required, means: "The conversation came to rest in a status that the model rules out."}
  unexpected-run: {level: required, means: "The provider was asked while the conversation should have been at rest."}
scenario: delivery/lifecycle
controls:
  - {name: reject-keeps-waiting, scenario: delivery/lifecycle, code: wrong-status}
  - {name: run-never-conflicts, scenario: delivery/lifecycle, code: wrong-answer}
  - {name: queue-runs, scenario: delivery/lifecycle, code: unexpected-run}
owner: faultlab maintainers
