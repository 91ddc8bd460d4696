format: 1
about: The model switches itself to another profile.
exercises: [RUN-ENDS-001]
conversations:
  main:
    tools: []
    with: {agent: {include_default_tools: [FinishTool, SwitchLLMTool]}}
    replies:
      - calls: [{tool: switch_llm, arguments: {profile_name: second, reason: It is better at this.}}]
      - text: Switched.
steps:
  - request: POST /api/profiles/second
    body: {llm: {model: openai/second, base_url: "${provider}", api_key: made-up, num_retries: 0}, include_secrets: true}
  - send: Use the other model
  - {settle: , within: 8s}
