id: EFFECT-TURN-001
requirement: >-
  Where each turn is one call, no tool acts after the agent has reported that turn as failed, and no call is begun after
  the provider has said that the answer which held it failed.
why: >-
  A user who is told that a turn failed tries again, while the first try is still paying.
scope: {releases: "any", transports: [rest, provider, effect]}
oracle: turn-bounds
needs: [answers]
of_protocol: true
harm: 2
guarantee: true-status
circumstances: []
codes:
  effect-after-end:
    level: required
    when: [failure-beside-a-call]
    means: "An effect happened after its turn was reported as failed."
  failed-answer-acted-on:
    level: required
    when: [failed-after-its-call]
    means: "A call was begun after the provider had said that its answer failed."
scenario: portable/one-call-fails-early
owner: faultlab maintainers
