format: 1
about: A confirmation policy that was set through its route must still hold in a fork.
exercises: [CONFIG-DURABLE-001, EFFECT-CONSENT-001]
servers:
  server: {env: {OPENAI_API_KEY: sk-from-the-environment}}  # or the fork could not reach the provider
conversations:
  main: {}
  copy:
    create: later
    replies:
      - calls: [{effect: deploy}]
steps:
  - confirm: always
  - fork: copy
  - {send: Ship it, conversation: copy}
  - {settle: , conversation: copy}
