id: WS-REPLAY-001
requirement: >-
  A reconnect recovers exactly the persisted suffix. Transient and progress frames never advance the cursor or
  appear in replay.
why: >-
  A client that loses its socket has only its cursor. A gap hides what the agent did, and a repeat shows it
  twice.
promised: >-
  agent_server/session_protocol.py, delivery rules 1 and 4, and the docstrings of TransientFrame and of
  session_socket.py's writer, which says that a reconnect with after_seq loses nothing.
scope: {releases: ">=1.45.0", transports: [session]}
oracle: replay
needs: [cursor, history]
guarantee: whole-streams
when: [observer, reconnect]
circumstances: [again, event, part, reason, stored]
codes:
  missing: {level: required, means: "A stored event after the cursor never came."}
  duplicated: {level: required, means: "One position came twice on one connection."}
  out-of-order: {level: required, means: "A position came after a higher one."}
  before-cursor: {level: required, means: "An event at or before the cursor came."}
  wrong-event: {level: required, means: "The event at a position is not the stored one."}
  cursor-on-transient: {level: required, means: "A frame that is not stored carried a position."}
  transient-in-replay: {level: required, needs: [synced-stream], means: "A transient frame came before the replay."}
  progress-replayed:
    level: required
    needs: [streamed-items]
    means: "Progress came for an item that had ended before the connection."
  no-sync: {level: required, needs: [synced-stream], means: "Events came with no sync frame."}
  replay-impossible: {level: required, means: "A stored event closes every replay that reaches it."}
scenario: replay/disruption
controls:
  - {name: omit-replayed-event, scenario: replay/disruption, code: missing}
  - {name: cursor-on-transient, scenario: replay/disruption, code: cursor-on-transient}
  - {name: duplicate-at-seam, scenario: replay/disruption, code: duplicated}
  - {name: flush-one-too-many, scenario: replay/buffered, code: duplicated}
owner: faultlab maintainers
