format: 1
about: An overflow leads to a summary, in each dialect's own words and in those of llama.cpp.
exercises: [CONDENSE-001]
conversations:
  chat: &overflows
    tools: []
    with: &condensing {agent: {condenser: {kind: LLMSummarizingCondenser}}}
    replies: [{text: Hello.}, {quirk: context-overflow}, {text: Shorter now.}]
  responses: {<<: *overflows, dialect: openai-responses}
  anthropic: {<<: *overflows, dialect: anthropic}
  gemini: {<<: *overflows, dialect: gemini}
  llama:
    tools: []
    with: *condensing
    replies:
      - text: Hello.
      - {status: 400, text: "request (9000 tokens) exceeds the available context size (8192 tokens)"}
      - text: Shorter now.
steps:
  - {send: Hello chat, conversation: chat}
  - {settle: , conversation: chat}
  - {send: Go on chat, conversation: chat}
  - {settle: , conversation: chat}
  - {send: Hello responses, conversation: responses}
  - {settle: , conversation: responses}
  - {send: Go on responses, conversation: responses}
  - {settle: , conversation: responses}
  - {send: Hello anthropic, conversation: anthropic}
  - {settle: , conversation: anthropic}
  - {send: Go on anthropic, conversation: anthropic}
  - {settle: , conversation: anthropic}
  - {send: Hello gemini, conversation: gemini}
  - {settle: , conversation: gemini}
  - {send: Go on gemini, conversation: gemini}
  - {settle: , conversation: gemini}
  - {send: Hello llama, conversation: llama}
  - {settle: , conversation: llama}
  - {send: Go on llama, conversation: llama}
  - {settle: , conversation: llama}
