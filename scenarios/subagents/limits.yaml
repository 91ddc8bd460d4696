format: 1
about: A sub-agent keeps to its own limit of steps and its budget, and its parent is told which one ended it.
exercises: [EXPECT-001]
conversations:
  main:
    tools: [task_tool_set]
    llm: {input_cost_per_token: 1, output_cost_per_token: 1}
    with:
      agent_definitions:
        - {name: brief, description: Brief., system_prompt: Be brief., max_iteration_per_run: 2}
        - {name: thrifty, description: Thrifty., system_prompt: Be thrifty., max_budget_per_run: 0.5}
        - {name: rich, description: Rich., system_prompt: Spend., max_budget_per_run: 100000000}
    replies:
      - calls: [{tool: task, arguments: {prompt: Think on, subagent_type: brief}}]
      - &think {for: subagent, calls: [{tool: think, arguments: {thought: Hm.}}]}
      - *think
      - calls: [{tool: task, arguments: {prompt: Think once, subagent_type: brief}}]
      - *think
      - {for: subagent, text: Just in time.}
      - calls: [{tool: task, arguments: {prompt: Think cheaply, subagent_type: thrifty}}]
      - *think
      - calls: [{tool: task, arguments: {prompt: Think freely, subagent_type: rich}}]
      - *think
      - {for: subagent, text: Well within it.}
      - text: Done.
steps:
  - send: Delegate
  - settle
  - expect: {sql: "FROM requests WHERE actor = 'subagent'", rows: 7}
  - request: GET /api/conversations/${conversation}/events/search?kind=ObservationEvent
    answer: {items: [{observation: {is_error: true}}, {observation: {is_error: false}}, {observation: {is_error: true}}, {observation: {is_error: false}}]}
  - expect: {sql: "FROM events WHERE kind = 'observation' AND regexp_matches(text, 'maximum (iterations|budget) limit')", rows: 2}
