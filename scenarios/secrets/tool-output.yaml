format: 1
about: A command gets its secret and prints it. No socket, file, log, webhook, request or export holds it.
exercises: [SECRET-BOUNDARY-001]
servers:
  server: {webhook: true}
conversations:
  main:
    secrets: {DEPLOY_TOKEN: tok-5c1e9a7740b2d36f}
    replies:
      - calls: [{effect: deploy, secret: DEPLOY_TOKEN}, {shell: echo "$DEPLOY_TOKEN"}]
      - text: ["The token is tok-5c1e", "9a7740b2d36f, ", "I think."]  # split across two chunks
steps:
  - connect: ui
  - send: Ship it
  - settle
  - request: GET /api/conversations/${conversation}
