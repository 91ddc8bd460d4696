format: 1
about: A message must be accepted while the judge of a goal thinks.
exercises: [API-ANSWERS-001]
conversations:
  main:
    tools: []
    replies:
      - text: Built.
      - {for: judge, hold: judging, text: '{"score": 1, "complete": true, "missing": ""}'}
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Build it, max_iterations: 2}}
  - reach: judging
  - {queue: Keep the old API, within: 5s}
  - release: judging
