format: 1
about: A client's tool and a sub-agent's definition are still there after a restart. A tool whose module is missing is refused.
exercises: [EXPECT-001]
conversations:
  main:
    tools: [task_tool_set]
    with:
      client_tools: [{name: open_tab, description: Opens a tab., parameters: {type: object, properties: {summary: {type: string}}}}]
      agent_definitions: [{name: counter, description: Counts., system_prompt: Count.}]
    replies:
      - &both
        calls:
          - {tool: open_tab, arguments: {summary: " The docs "}}
          - {tool: task, arguments: {prompt: Count the tabs, subagent_type: counter}}
      - text: Done.
      - calls: [{tool: open_tab, arguments: {summary: ""}}, {tool: task, arguments: {prompt: Count again, subagent_type: counter}}]
      - text: Done again.
      - {for: subagent, text: One., times: 2}
steps:
  - send: Open the docs
  - settle
  - stop
  - start
  - send: And again
  - settle
  - expect: {status: finished, sql: "FROM requests WHERE actor = 'subagent'", rows: 2}
  - request: GET /api/conversations/${conversation}/events/search?kind=ActionEvent
    answer: {items: [{summary: The docs}, {}, {summary: 'open_tab: {"summary": ""}'}, {}]}
  - {request: "GET /api/conversations/${conversation}/events/count?kind=ObservationEvent", answer: 4}
  - {request: "GET /api/conversations/${conversation}", answer: {tool_module_qualnames: {task_tool_set: openhands.tools.task.definition, open_tab: null}}}
  - request: POST /api/conversations
    body:
      workspace: {working_dir: "${workspace}"}
      tool_module_qualnames: {missing: no_such_module}
      agent: {kind: Agent, tools: [{name: missing}], llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    status: 422
