# `upstream` numbers are issues and pull requests of langchain-ai/langgraph.
- id: LF1
  upstream: [8029]
  what: After abort() on a v3 stream, the running tool goes on to its effect.
  scenario: portable/cancel-before-effect
  contract: INTERRUPT-STOP-001
  code: tool-survives
  bad: 1.2.5+v3
  good: 1.2.6+v3
