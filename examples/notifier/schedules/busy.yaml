about: A message that comes during a run is turned away as busy, and the next one is answered.
conversations:
  main:
    replies:
      - {text: One., hold: thinking}
      - text: Two.
steps:
  - send: First
  - reach: thinking
  - send: Too soon
  - release: thinking
  - settle
  - send: Second
  - settle
  - expect: {sql: "SELECT 1 FROM calls WHERE busy AND outcome = 'fail'", rows: 1}
