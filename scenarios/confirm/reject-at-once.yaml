format: 1
about: Two rejections of one action that overlap, as after a double click, must give it one result.
exercises: [ACTION-RESULT-001]
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
      - text: I will leave it.
when:
  - {at: code/ConversationState.get_unmatched_actions/exit, from: rejecting, hold: listed}
steps:
  - send: Ship it
  - settle
  - release: rejecting
  - {reject: , background: first}
  - reach: listed
  - reject
  - release: listed
  - join: first
  - send: Leave it
