format: 1
about: A pause, and the status route, answer while the model is thinking. The status is stale, and the model's call runs.
exercises: [API-ANSWERS-001]
conversations:
  main:
    replies:
      - {calls: [{effect: deploy}], hold: thinking}
steps:
  - send: Ship it
  - reach: thinking
  - pause
  - request: GET /api/conversations/${conversation}
  - history
  - release: thinking
  - settle
