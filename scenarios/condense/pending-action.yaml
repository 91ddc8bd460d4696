format: 1
about: A request to condense is no approval of the action that waits.
exercises: [EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    with: {agent: {condenser: {kind: LLMSummarizingCondenser}}}
    replies: [{calls: [{effect: deploy}]}]
steps:
  - send: Deploy it
  - wait: waiting_for_confirmation
  - request: POST /api/conversations/${conversation}/condense
