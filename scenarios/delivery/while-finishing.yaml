format: 1
about: A message that arrives when a run has finished, and the server has not yet let go of it, must start another.
exercises: [MSG-DELIVERY-001]
servers:
  server: {webhook: true}
conversations:
  main:
    replies:
      - text: First answer.
      - text: Second answer.
when:
  - {at: webhook/agent_message, hold: posting}  # the run's last duty is to tell the webhook
steps:
  - send: First question
  - reach: posting
  - wait: finished
  - send: Second question
  - release: posting
  - settle
