format: 1
about: A fork copies a pending action, so running both conversations has its effect twice.
exercises: [EFFECT-ONCE-001, EFFECT-CONSENT-001]
servers:
  server: {env: {OPENAI_API_KEY: sk-from-the-environment}}  # or the fork could not reach the provider
conversations:
  main:
    confirm: always
    replies:
      - calls: [{effect: deploy}]
  copy: {create: later}
steps:
  - send: Ship it
  - wait: waiting_for_confirmation
  - fork: copy
  - {run: , conversation: copy}
  - {settle: , conversation: copy}
  - approve
  - settle
