format: 1
about: A title comes from the profile that was named for it. A failure to make one is reported, and a given title stays.
exercises: [EXPECT-001]
conversations:
  main:
    create: later
    tools: []
    with: {autotitle: true, title_llm_profile: small}
    replies: [{for: title, text: A small title}]
  failing: {tools: [], with: {autotitle: true}, replies: [{for: title, status: 401}]}
  named: {tools: [], with: {autotitle: true}, replies: [{for: title, text: Too late, hold: titling}]}
steps:
  - {request: POST /api/profiles/small, body: {llm: {model: openai/small, base_url: "${provider}", api_key: made-up, num_retries: 0}, include_secrets: true}}
  - create: main
  - send: Hello
  - settle
  - send: Hello again
  - settle
  - expect: {sql: "FROM requests WHERE actor = 'title' AND model = 'small'", rows: 1}
  - {request: "GET /api/conversations/${conversation}", answer: {title: A small title}}
  - {queue: Hello, conversation: failing}
  - {socket: "/sockets/events/${conversation}?resend_mode=all", conversation: failing, hear: [{kind: ConversationErrorEvent}], within: 10s}
  - {queue: Hello, conversation: named}
  - reach: titling
  - {request: "PATCH /api/conversations/${conversation}", conversation: named, body: {title: Mine}, status: 200}
  - release: titling
  - {settle: , conversation: named}
  - {request: "GET /api/conversations/${conversation}", conversation: named, answer: {title: Mine}}
