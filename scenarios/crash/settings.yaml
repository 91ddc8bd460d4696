format: 1
about: The policy, the secrets and the model's key that a conversation was created with all survive a crash.
exercises: [CONFIG-DURABLE-001, EFFECT-CONSENT-001]
conversations:
  main:
    confirm: always
    secrets: {DEPLOY_TOKEN: tok-5c1e9a7740b2d36f}
    replies:
      - text: Hello.
      - calls: [{effect: deploy, secret: DEPLOY_TOKEN}]
      - text: Done.
steps:
  - send: Hello
  - settle
  - kill
  - start
  - send: Ship it
  - settle
  - approve
  - settle
  - expect: {effects: {deploy: 1}}
