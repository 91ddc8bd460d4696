about: An action waits, with its own status, until `approve`.
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: first}]
      - text: Done.
steps:
  - send: Run it
  - {wait: waiting_for_confirmation, within: 10s}
  - expect: {effects: {first: 0}}
  - approve
  - settle
  - expect: {effects: {first: 1}}
