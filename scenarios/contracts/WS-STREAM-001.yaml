id: WS-STREAM-001
requirement: >-
  On a socket that stayed open to an item's end, the item is retired once. An abandoned attempt never ends up
  in the answer.
why: >-
  An item that is never retired is a spinner that never stops, and text from a failed attempt is something
  that the model did not answer.
promised: >-
  agent_server/session_protocol.py, delivery rule 3 and the docstring of ItemStartedFrame. The legacy socket promises
  nothing about attempts, nor the server about a stream that ends early.
scope: {releases: ">=1.19.0", transports: [session, legacy]}
oracle: streaming
needs: [stream]
guarantee: whole-streams
circumstances: [after, by, fault]
codes:
  never-retired:
    level: required
    needs: [streamed-items]
    means: "An item started and got neither its event nor an abort."
  retired-twice: {level: required, needs: [streamed-items], means: "An item got both, or two aborts."}
  abandoned-text-in-answer:
    level: required
    when: [provider-failure, cancel-while-thinking, cut-off]
    needs: [history]
    means: "The stored answer holds text of an attempt that failed."
  attempts-joined:
    level: required
    when: [provider-failure]
    needs: [streamed-items, observer]
    means: "One attempt's deltas on the session socket hold another's text."
  legacy-attempts-joined:
    level: required
    when: [provider-failure]
    needs: [deltas, observer]
    means: "Legacy deltas run an abandoned attempt into its retry."
  truncated-answer:
    level: required
    guarantee: true-status
    when: [cut-off]
    needs: [history]
    means: "A stream with no finish reason was stored as a whole answer."
scenario: replay/disruption
controls:
  - {name: drop-abort, scenario: interrupt/mid-stream, code: never-retired}
  - {name: abort-after-answer, scenario: replay/disruption, code: retired-twice}
owner: faultlab maintainers
