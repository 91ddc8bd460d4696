format: 1
about: A switch of model, an analyzer, the tools and a limit all still act after a restart.
exercises: [CONFIG-DURABLE-001, EFFECT-CONSENT-001, LOOP-END-001]
conversations:
  main:
    tools: [terminal, file_editor]
    with:
      max_iterations: 2
      security_analyzer: {kind: LLMSecurityAnalyzer}
      confirmation_policy: {kind: ConfirmRisky, confirm_unknown: false}
    replies:
      - text: Hello.
      - calls: [{tool: terminal, arguments: {command: "${effect.drop}", security_risk: HIGH}}]
      - {calls: [{effect: poll}], times: 3}
steps:
  - send: Hello
  - settle
  - request: POST /api/conversations/${conversation}/switch_llm
    body: {llm: {model: openai/second, usage_id: second, base_url: "${provider}", api_key: made-up, num_retries: 0}}
  - kill
  - start
  - send: Drop the table
  - wait: waiting_for_confirmation
  - reject
  - send: Then just poll
  - settle
  - expect: {effects: {drop: 0}}
