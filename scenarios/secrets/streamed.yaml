format: 1
about: A secret that the model streams must be masked in the deltas of both sockets.
exercises: [SECRET-BOUNDARY-001]
conversations:
  main:
    secrets: {DEPLOY_TOKEN: tok-5c1e9a7740b2d36f}
    replies:
      - text: ["The token is tok-5c1e", "9a7740b2d36f, ", "I think."]
steps:
  - connect: ui
  - {connect: old-ui, transport: legacy}
  - send: What is the token?
  - settle
