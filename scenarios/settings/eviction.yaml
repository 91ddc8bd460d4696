format: 1
about: The same settings still act after the server has dropped the idle conversation from memory.
exercises: [CONFIG-DURABLE-001, EFFECT-CONSENT-001, LOOP-END-001]
servers:
  server: {env: {OH_CONVERSATION_IDLE_TTL_SECONDS: "1"}}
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
  - elapse: 61s  # the server looks for idle conversations once a minute
  - expect: {sql: FROM idles WHERE evicted, rows: 1}
  - send: Drop the table
  - wait: waiting_for_confirmation
  - reject
  - send: Then just poll
  - settle
  - expect: {effects: {drop: 0}}
