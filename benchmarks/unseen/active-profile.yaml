about: A saved profile is made the active one through the settings, which are then read.
conversations:
  main: {tools: []}
steps:
  - request: POST /api/profiles/fast
    body: {llm: {model: openai/fast, base_url: "${provider}", api_key: made-up}, include_secrets: true}
  - {request: PATCH /api/settings, body: {active_profile: fast}}
  - request: GET /api/settings
