format: 1
about: An older Python client follows a tool turn on this server.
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
  - {connect: app, transport: python-sdk, version: 1.43.1}
  - {send: Ship it, via: app}
  - settle
  - expect: {effects: {deploy: 1}}
