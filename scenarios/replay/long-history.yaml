format: 1
about: A replay longer than one 100-event page, cut at the page's edge, loses nothing.
exercises: [WS-REPLAY-001, LOG-DURABLE-001]
conversations:
  main:
    replies:
      - text: Noted.
when:
  - {at: "frame/ui/durable#101", hold: second-page}
steps:
  - {queue: A note, times: 110}  # two events each
  - {connect: ui, after: start}
  - reach: second-page
  - cut: ui
  - heal: ui
  - {connect: ui, after: cursor}
  - send: That is all
  - settle
  - expect: {sql: "SELECT 1 FROM frames WHERE kind = 'sync' AND position > 200", rows: 2}
