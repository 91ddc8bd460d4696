id: TURN-REPLAY-001
requirement: >-
  Loading a conversation replays every finished turn, in order, and answers after that.
why: >-
  The replay is the only history that a client has after a restart.
promised: >-
  The Agent Client Protocol, version 1, session-setup, Loading Sessions: the whole conversation must be replayed,
  and the answer comes after it.
oracle: loading
needs: [turns]
of_protocol: true
harm: 2
guarantee: remembers
when: [history-read, restarted]
circumstances: [after, lacks]
codes:
  load-failed:
    level: required
    guarantee: goes-on
    when: [history-read]
    means: "A conversation with a finished turn cannot be loaded."
  incomplete: {level: required, means: "A finished turn's message, answer or tool call is not replayed."}
  out-of-order: {level: required, means: "Finished turns are replayed in another order."}
  answered-early: {level: required, guarantee: whole-streams, means: "The replay went on after the answer."}
scenario: portable/restart-at-rest
controls:
  - {name: replay-only-answers, scenario: portable/restart-at-rest, code: incomplete, adapters: [codex, gemini, opencode, acp]}
owner: faultlab maintainers
