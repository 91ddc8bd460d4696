format: 1
about: A thread is deleted, and its id is used again.
conversations:
  main:
    replies:
      - text: The vault opens at dawn.
      - {text: Here is how it went., times: 3}
steps:
  - send: Keep this secret
  - settle
  - delete
  - create: main
  - send: Who am I?
  - settle
