format: 1
about: A critic rates a finish, and sends the agent back to work while its rating is too low.
exercises: [EXPECT-001]
conversations:
  main:
    tools: []
    with: {agent: {critic: {kind: EmptyPatchCritic, iterative_refinement: {success_threshold: 0.9, max_iterations: 1}}}}
    replies:
      - {calls: [{tool: finish, arguments: {message: Done.}}], times: 2}
steps:
  - send: Fix it
  - settle
  - expect: {status: finished, sql: FROM requests, rows: 2}
  - {request: "GET /api/conversations/${conversation}/events/search?kind=ActionEvent", answer: {items: [{critic_result: {score: 0}}, {critic_result: {score: 0}}]}}
  - {request: "GET /api/conversations/${conversation}/events/count?source=user", answer: 2}
