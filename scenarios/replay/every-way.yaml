format: 1
about: A history reads the same in every order, page size, filter and count, and in its fork.
exercises: [LOG-VIEWS-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}, {effect: deploy}]
      - text: It has shipped.
  copy: {create: later}
steps:
  - send: Build it and ship it
  - settle
  - queue: Tell me when it has shipped
  - {history: , every_way: true}
  - fork: copy
  - {history: , every_way: true, conversation: copy}
