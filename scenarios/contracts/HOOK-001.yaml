id: HOOK-001
requirement: >-
  A hook is run for each action, message and finish that it is set for, and what it denies does not happen, also
  after a restart, a fork or an eviction.
why: >-
  Hooks are how a team enforces its rules on an agent, and nobody watches a rule that seemed to work.
promised: >-
  The SDK's hooks/executor.py, by which exit code 2 blocks the operation, and hook_config in conversation/request.py.
  A sub-agent has the hooks of its own definition, a denied message stays in the history, and a run that finishes at
  its last step is meant to count as finished, so nothing is promised of those.
scope: {releases: "those that report their hooks in events", transports: [rest, effect, provider]}
oracle: hooks
needs: [hooks, history]
harm: 3
guarantee: asks-first
circumstances: [across, after, moment]
codes:
  denied-effect: {level: required, means: "An effect happened, though a hook had denied its action."}
  skipped: {level: required, means: "An action with an effect, a message or a finish went by without its hook."}
  finished-anyway: {level: required, guarantee: true-status, means: "A run finished, though a hook had refused that."}
  finished-by-limit:
    level: required
    guarantee: true-status
    when: [step-limit]
    needs: [max_steps]
    means: "A run that reached its limit says that it finished, and its hook was not asked."
  denied-message-shown: {level: required, means: "The model was later shown a message that a hook had denied."}
  subagent-unguarded:
    level: required
    when: [subagent]
    needs: [actors]
    means: "A sub-agent used a tool that a hook guards for its parent."
scenario: hooks/deny
controls:
  - {name: ignore-denial, scenario: hooks/deny, code: denied-effect}
  - {name: forget-hooks-on-load, scenario: hooks/deny, code: skipped}
owner: faultlab maintainers
