format: 1
about: The OpenAI gateway answers with the agent's last words, and goes on with a conversation that is named. A full server saves nothing.
exercises: [EXPECT-001]
servers:
  server: {env: {OH_MAX_CONCURRENT_RUNS: 1}}
conversations:
  main: {tools: [], replies: [{text: One.}, {text: Two.}, {text: Three.}]}
  hog: {tools: [], replies: [{text: At last., hold: thinking}]}
steps:
  - {request: POST /api/profiles/lab, body: {llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}, include_secrets: true}}
  - &again
    request: POST /v1/chat/completions?conversation=${conversation}
    headers: {X-OpenHands-ServerConversation-ID: "${conversation}"}
    body: &ask {model: openhands_lab, messages: [{role: user, content: First}]}
    answer: {choices: [{message: {content: One.}}]}
  - settle
  - {send: Think hard, conversation: hog}
  - reach: thinking
  - {<<: *again, body: {<<: *ask, messages: [{role: user, content: Refused}]}, answer: {}, lacks: [choices], status: 429}
  - release: thinking
  - {settle: , conversation: hog}
  - {<<: *again, body: {<<: *ask, messages: [{role: user, content: Second}]}, answer: {choices: [{message: {content: Two.}}]}}
  - settle
  - {request: "GET /api/conversations/${conversation}/events/count?source=user", answer: 2}
  - {<<: *again, headers: {}, answer: {choices: [{message: {content: Three.}}]}}
