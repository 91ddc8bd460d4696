format: 1
about: An older TypeScript client follows a tool turn on this server.
exercises: [WS-LEGACY-001]
conversations:
  main:
    replies:
      - text: Hello.
      - calls: [{effect: deploy}]
      - text: Done.
steps:
  - send: Hello
  - settle
  - {connect: app, transport: typescript, version: 1.39.0}
  - {send: Ship it, via: app}
  - settle
  - expect: {effects: {deploy: 1}}
