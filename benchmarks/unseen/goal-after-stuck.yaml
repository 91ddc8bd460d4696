about: In the first round of a goal, the model repeats a command until stuck detection stops the run.
conversations:
  main:
    stuck_detection: true
    replies:
      - {calls: [{shell: echo 1 test failed}], times: 4}
      - {for: judge, text: '{"score": 0.2, "complete": false, "missing": "a test still fails"}'}
      - text: The tests pass now.
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Make the tests pass, max_iterations: 3}}
  - settle
