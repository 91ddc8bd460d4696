format: 1
about: A secret is in the model's signed thinking, which the server stores and publishes.
exercises: [SECRET-BOUNDARY-001]
conversations:
  main:
    dialect: anthropic
    secrets: {DEPLOY_TOKEN: tok-5c1e9a7740b2d36f}
    replies:
      - calls: [{shell: 'echo "$DEPLOY_TOKEN"'}]
      - {reasoning: The token is tok-5c1e9a7740b2d36f., text: I have it.}
steps:
  - send: Read the token
  - settle
