id: LOOP-END-001
requirement: >-
  A run keeps to its limit of steps and a goal to its limit of rounds, also after a restart, a fork or an eviction.
  Each ends for the reason that it states, and a run that fails says why.
why: >-
  These loops spend money with nobody watching, and whoever comes back to one has only its stated reason to go by.
promised: >-
  max_iterations in the SDK's conversation/request.py; GoalOutcome in conversation/goal/controller.py, which tells
  completion from the cap; the goal routes in agent_server/conversation_router.py; and _publish_error_event_sync and
  _reconcile_stale_goal_status in event_service.py.
scope: {releases: "any", transports: [rest, legacy, provider]}
oracle: loops
needs: [max_steps]
harm: 2
guarantee: ends
circumstances: [across, after, of, says]
codes:
  over-limit: {level: required, means: "A run took more steps, or a goal more rounds, than its limit."}
  wrong-reason:
    level: required
    guarantee: true-status
    needs: [history]
    means: "A run or a goal gave a reason for ending that is not what happened."
  goes-on:
    level: required
    when: [goal]
    needs: [actors, history]
    means: "A goal that had ended or been stopped went on."
  still-running:
    level: required
    guarantee: true-status
    when: [goal]
    needs: [actors, history]
    means: "At rest, the log says that a goal is being pursued."
  failed-silently:
    level: required
    guarantee: true-status
    when: [provider-failure]
    needs: [history]
    means: "A run ended with the status error, and neither an event nor an answer says why."
scenario: goals/rounds
controls:
  - {name: goal-always-complete, scenario: goals/rounds, code: wrong-reason}
  - {name: forget-limit-on-load, scenario: settings/restart, code: over-limit}
owner: faultlab maintainers
