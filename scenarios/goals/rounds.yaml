format: 1
about: One goal is met in its second round, and another runs out of rounds.
exercises: [LOOP-END-001, EXPECT-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}]
      - text: Built.
      - {for: judge, text: '{"score": 0.2, "complete": false, "missing": "the tests"}'}
      - calls: [{effect: test}]
      - text: Tested.
  capped:
    tools: []
    replies:
      - {for: judge, text: '{"score": 0.2, "complete": false, "missing": "the tests"}', times: 9}
steps:
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Build and test, max_iterations: 3}}
  - settle
  - expect: {effects: {build: 1, test: 1}}
  - {request: "POST /api/conversations/${conversation}/goal", body: {objective: Prove it, max_iterations: 2}, conversation: capped}
  - {settle: , conversation: capped}
  - expect: {sql: "FROM goals WHERE status IN ('complete', 'capped') AND rounds = 2", rows: 2}
