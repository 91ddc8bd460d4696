format: 1
about: A server that says it is ready must be able to create a conversation, whatever its secret key is.
exercises: [API-ANSWERS-001]
servers:
  server: {env: {OH_SECRET_KEY: lab-key-0}}
steps:
  - history
