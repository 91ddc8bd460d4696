about: >-
  `interrupt` is accepted, and the status that follows is paused.
conversations:
  main:
    replies:
      - {text: Too late., hold: thinking}
steps:
  - send: Think
  - reach: thinking
  - interrupt
  - {wait: paused, within: 10s}
  - release: thinking
  - settle
  - expect:
      sql: >-
        SELECT 1 FROM calls WHERE op IN ('interrupt', 'hangup') AND outcome = 'ok'
      rows: 1
