format: 1
about: A child conversation runs its task, and it and its parent name each other. A parent that does not exist is refused.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Counted., hold: child}]}
steps:
  - request: POST /api/conversations/${conversation}/children
    body: {task: Count the files, title: Helper, isolation: shared}
    answer: {parent_conversation_id: "${conversation}", title: Helper, isolation: shared, workspace: "${workspace}"}
  - reach: child
  - request: GET /api/conversations/search?sort_order=CREATED_AT
    answer: {items: [{id: "${conversation}"}, {parent_conversation_id: "${conversation}", execution_status: running}]}
  - release: child
  - request: POST /api/conversations
    body: &child
      parent_conversation_id: ${conversation}
      workspace: {working_dir: "${workspace}"}
      agent: {kind: Agent, tools: [], llm: {model: openai/lab, base_url: "${provider}", api_key: made-up}}
    status: 201
  - request: POST /api/conversations
    body: {<<: *child, parent_conversation_id: 00000000-0000-4000-8000-000000000000}
    status: 422
