format: 1
about: The TypeScript client loses its socket, comes back by itself, and ends with the whole history.
exercises: [WS-LEGACY-001]
steps:
  - send: Hello
  - settle
  - {connect: app, transport: typescript}
  - cut: app
  - send: This comes while it is away
  - settle
  - heal: app
  - send: This comes afterwards
  - settle
