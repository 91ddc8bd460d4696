format: 1
about: Each route of a conversation that does not exist answers that it was not found.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
steps:
  - delete
  - {request: "GET /api/conversations/${conversation}", status: 404}
  - {request: "PATCH /api/conversations/${conversation}", body: {title: Gone}, status: 404}
  - {request: "GET /api/conversations/${conversation}/events/count", status: 404}
  - {request: "POST /api/conversations/${conversation}/condense", status: 404}
  - {request: "POST /api/conversations/${conversation}/navigate", body: {event_id: null}, status: 404}
  - {request: "POST /api/conversations/${conversation}/children", body: {task: Help}, status: 404}
  - {request: GET /api/conversations/search, answer: {items: []}}
