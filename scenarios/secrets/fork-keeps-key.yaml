format: 1
about: A fork can be run, so it must keep its source's model key.
exercises: [CONFIG-DURABLE-001]
conversations:
  main: {}
  copy: {create: later}
steps:
  - send: Hello
  - settle
  - fork: copy
  - {send: Hello again, conversation: copy}
  - {settle: , conversation: copy}
