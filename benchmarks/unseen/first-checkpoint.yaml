about: One message is sent to an agent whose checkpoints are in a new SQLite file.
conversations:
  main:
    replies: [{text: Hello.}]
steps:
  - send: Hello
  - settle
