format: 1
about: A message whose write fails is not acknowledged, and the conversation goes on once there is room.
exercises: [LOG-DURABLE-001, MSG-DELIVERY-001]
when:
  - {at: "store/main/user_message#2", do: [{disk: fail, error: ENOSPC}]}
steps:
  - send: Hello
  - settle
  - send: This one does not fit
  - send: This one does
  - settle
  - expect: {sql: "SELECT 1 FROM calls WHERE op = 'send' AND outcome = 'ok'", rows: 2}
