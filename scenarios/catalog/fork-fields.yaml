format: 1
about: A fork has its own title and tags, names its source, and keeps the source's costs only if asked to.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Hello.}]}
steps:
  - send: Hello
  - settle
  - request: POST /api/conversations/${conversation}/fork
    body: {title: Copy, tags: {kind: copy}}
    answer: {title: Copy, tags: {kind: copy}, forked_from_conversation_id: "${conversation}", stats: {usage_to_metrics: {default: null}}}
  - request: POST /api/conversations/${conversation}/fork
    body: {reset_metrics: false}
    answer: {title: null, stats: {usage_to_metrics: {default: {token_usages: [{}]}}}}
  - {request: "POST /api/conversations/${conversation}/fork", body: {from_event_id: no-such-event}, status: 404}
  - {request: GET /api/conversations/count, answer: 3}
