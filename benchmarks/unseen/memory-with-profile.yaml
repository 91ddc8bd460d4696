about: Memory is turned on in the settings, and a conversation is launched from a profile.
servers:
  server: {env: {OH_PERSISTENCE_DIR: persisted}}
conversations:
  main:
    tools: []
    files: {.openhands/memory/MEMORY.md: The staging server is called heron.}
    replies: [{text: Hello.}]
steps:
  - {request: PATCH /api/settings, body: {agent_settings_diff: {agent_context: {load_memory: true}}}}
  - request: POST /api/profiles/lab
    body: {llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}, include_secrets: true}
  - {request: POST /api/agent-profiles/plain, body: {llm_profile_ref: lab, tools: []}}
  - {request: GET /api/agent-profiles/plain, keep: {profile: profile.id}}
  - request: POST /api/conversations
    body: {agent_profile_id: "${kept.profile}", autotitle: false, workspace: {working_dir: "${workspace}"}}
    keep: {id: id}
  - socket: /sockets/events/${kept.id}
    say: [{role: user, content: [{type: text, text: What is the staging server called}]}]
    hear: [{key: execution_status, value: finished}]
