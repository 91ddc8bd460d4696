format: 1
about: Going back to an event, and forking from one, each leave out what came after it. A restart keeps the branch.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: One.}, {text: Two.}, {text: Three.}]}
steps:
  - send: First
  - settle
  - {request: "GET /api/conversations/${conversation}/events/search?kind=MessageEvent", keep: {one: items.1.id}}
  - send: Second
  - settle
  - request: POST /api/conversations/${conversation}/fork
    body: {from_event_id: "${kept.one}"}
    answer: {forked_from_event_id: "${kept.one}"}
    keep: {early: id}
  - {request: "GET /api/conversations/${kept.early}/events/count?kind=MessageEvent", answer: 2}
  - {request: "GET /api/conversations/${kept.early}/agent_final_response", answer: {response: One.}}
  - {request: "POST /api/conversations/${conversation}/navigate", body: {event_id: "${kept.one}"}, answer: {leaf_event_id: "${kept.one}"}}
  - {request: "GET /api/conversations/${conversation}/agent_final_response", answer: {response: One.}}
  - send: Third
  - settle
  - &left_out {expect: {sql: "FROM prompt_messages WHERE text = 'Second'", rows: 1}}
  - stop
  - start
  - send: Fourth
  - settle
  - *left_out
  - expect: {sql: "FROM prompt_messages WHERE text = 'First'", rows: 4}
  - {request: "GET /api/conversations/${conversation}/events?event_ids=${kept.one}", body: ["${kept.one}"], answer: [{source: agent}]}
  - {request: "POST /api/conversations/${conversation}/navigate", body: {event_id: null}, status: 200}
  - {request: "POST /api/conversations/${conversation}/fork", body: {}, keep: {empty: id}}
  - {request: "GET /api/conversations/${kept.empty}/agent_final_response", answer: {response: ""}}
  - {request: "POST /api/conversations/${conversation}/fork", body: {id: "${kept.empty}"}, status: 409}
