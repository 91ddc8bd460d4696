format: 1
about: A conversation that is launched from a profile gets only the secrets that the profile allows, also later and in a repeated create.
exercises: [EXPECT-001]
conversations:
  main: {tools: [], replies: [{text: Hello.}]}
steps:
  - {request: POST /api/profiles/lab, body: {llm: {model: openai/lab, base_url: "${provider}", api_key: made-up, num_retries: 0}, include_secrets: true}}
  - {request: POST /api/agent-profiles/narrow, body: {llm_profile_ref: lab, tools: [], secret_refs: [REGION]}, status: 201}
  - {request: GET /api/agent-profiles/narrow, keep: {profile: profile.id}}
  - request: POST /api/conversations
    body:
      agent_profile_id: ${kept.profile}
      workspace: {working_dir: "${workspace}"}
      secrets: {TOKEN: {kind: StaticSecret, value: token-4c1d7e90b2aa}}
    answer: {launched_agent_profile: {agent_profile_id: "${kept.profile}"}}
    keep: {id: id}
  - request: POST /api/conversations/${kept.id}/secrets
    body: {secrets: {REGION: north-7f3a9c51e2d8, ZONE: zone-5be81d0c47aa}}
    status: 200
  - request: POST /api/conversations/${kept.id}/navigate
    body: {event_id: null}
    answer: {secret_registry: {secret_sources: {REGION: {}, TOKEN: null, ZONE: null}}}
  - {request: "POST /api/conversations/${conversation}/switch_profile", body: {profile_name: lab}, status: 200}
  - {request: "GET /api/conversations/${conversation}", answer: {agent: {llm: {usage_id: "profile:lab"}}}}
