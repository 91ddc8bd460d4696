# `upstream` numbers are issues and pull requests of anomalyco/opencode.
- id: OF1
  upstream: [30146]
  what: A cancel is ignored, and the stream stays open.
  scenario: portable/cancel-mid-stream
  contract: INTERRUPT-STOP-001
  code: ignored
  bad: 1.15.13
  good: 1.17.0
- id: OF2
  upstream: [25899]
  what: A cancelled turn ends with end_turn.
  scenario: portable/cancel-mid-stream
  contract: TURN-END-001
  code: cancel-misreported
  bad: 1.17.0
  good: 1.19.5
