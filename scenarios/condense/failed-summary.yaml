format: 1
about: A run goes on without a summary that it can do without, and says why it ends when it cannot.
exercises: [CONDENSE-001]
conversations:
  optional:
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, max_size: 8, keep_first: 2}}}
    replies:
      - {calls: [{effect: poll}], times: 4}
      - {for: summary, status: 400}
      - text: Done.
  needed:
    tools: []
    with: {agent: {condenser: {kind: LLMSummarizingCondenser, hard_context_reset_max_retries: 2}}}
    replies:
      - quirk: context-overflow
      - {for: summary, status: 400, times: 2}
steps:
  - {send: Poll it, conversation: optional}
  - {settle: , conversation: optional}
  - {send: Read it all, conversation: needed}
  - {settle: , conversation: needed}
