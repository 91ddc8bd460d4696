format: 1
about: Titles, tags, statuses and counts are listed truly, by the server that made them and by one that only has the files.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Hello.}]}
  other: {tools: []}
steps:
  - request: PATCH /api/conversations/${conversation}
    body: {title: " Idle ", tags: {team: red}}
    conversation: other
    status: 200
  - request: PATCH /api/conversations/${conversation}
    body: {title: Done}
    status: 200
  - send: Hello
  - settle
  - &one
    request: GET /api/conversations/${conversation}
    conversation: other
    answer: {title: Idle, tags: {team: red}, execution_status: idle, sub_conversation_ids: []}
  - &oldest_first
    request: GET /api/conversations/search?sort_order=CREATED_AT
    answer: {items: [{title: Done, execution_status: finished}, {title: Idle}], next_page_id: null}
  - &last_changed
    request: GET /api/conversations/search?sort_order=UPDATED_AT_DESC&limit=1
    answer: {items: [{title: Done}]}
  - &finished
    request: GET /api/conversations/search?status=finished
    answer: {items: [{title: Done}]}
  - &all {request: GET /api/conversations/count, answer: 2}
  - &idle {request: "GET /api/conversations/count?status=idle", answer: 1}
  - request: GET /api/conversations/${conversation}/agent_final_response
    answer: {response: Hello.}
  - stop
  - start
  - *idle
  - *finished
  - *all
  - *oldest_first
  - *last_changed
  - *one
  - {delete: , conversation: other}
  - {request: GET /api/conversations/count, answer: 1}
  - {request: "GET /api/conversations/${conversation}", conversation: other, status: 404}
