about: Two threads share one model setting, and a message joins a turn that is under way.
exercises: [CROSSTALK-001, LOG-LINEAR-001]
conversations:
  main:
    replies:
      - {text: First answer., hold: thinking}
      - text: Second answer.
  other:
    replies:
      - calls: [{effect: report}]
      - text: Reported.
steps:
  - send: A question
  - reach: thinking
  - send: And another
  - {send: Write the report, conversation: other}
  - {settle: , conversation: other}
  - release: thinking
  - settle
  - {history: , page_size: 2}
  - expect: {status: finished, effects: {report: 1}}
