id: LOG-LINEAR-001
requirement: Sends and history reads are linearizable as an append-only log.
why: >-
  A client that lost an answer reads the history to learn whether to send again. If a read can be stale, it sends
  twice; if a send can vanish, it never does.
promised: >-
  agent_server/event_service.py: send_message returns once the event is appended, also when it then answers 429, and
  the search of events calls them append-only and never reordered. Reads are not said to be fenced by the lease, so a
  deposed owner's are an advisory.
scope: {releases: "any", transports: [rest]}
oracle: linear
needs: [history]
harm: 2
guarantee: remembers
when: [history-read, restarted, eviction]
circumstances: [after]
codes:
  stale-read: {level: required, means: "A read lacks a message that was acknowledged, or read, before it began."}
  lost: {level: required, means: "The same, and no later read has the message either."}
  doubled: {level: required, guarantee: hears, means: "A message that was sent once is in the log twice."}
  reordered: {level: required, guarantee: hears, means: "The log's order contradicts real time, or another read."}
  invented: {level: required, guarantee: hears, means: "The log holds a message whose send surely failed."}
  deposed-read:
    level: advisory
    needs: [leases]
    means: "The history is linearizable only without the reads of a deposed owner."
scenario: concurrency/senders-and-readers
controls:
  - {name: serve-stale-page, scenario: concurrency/senders-and-readers, code: stale-read}
  - {name: drop-acknowledged-send, scenario: concurrency/senders-and-readers, code: lost}
  - {name: double-send, scenario: concurrency/senders-and-readers, code: doubled}
  - {name: reorder-sends, scenario: concurrency/senders-and-readers, code: reordered}
owner: faultlab maintainers
