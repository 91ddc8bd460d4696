format: 1
about: Two creates of one id at once make one conversation. A pause and a delete are not answered before they are done.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
when:
  - {at: code/finalize/exit, hold: prepared}
  - {at: code/LocalConversation.pause/enter, hold: pausing}
  - {at: code/LocalConversation.close/enter, hold: closing}
steps:
  - &create
    request: POST /api/conversations
    body:
      conversation_id: 00000000-0000-4000-8000-000000000001
      workspace: {working_dir: "${workspace}"}
      agent: {kind: Agent, tools: [], llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}}
    status: 200
    background: slower
  - reach: prepared
  - {<<: *create, status: 201, background: faster}
  - join: faster
  - release: prepared
  - join: slower
  - {request: GET /api/conversations/count, answer: 2}
  - {pause: , background: pause}
  - reach: pausing
  - expect: {pending: pause}
  - release: pausing
  - join: pause
  - {request: "GET /api/conversations/${conversation}/events/count?kind=PauseEvent", answer: 1}
  - {delete: , background: delete}
  - reach: closing
  - expect: {pending: delete}
  - release: closing
  - join: delete
