about: A client whose stream is cut before a command's output gets the rest when it comes back.
exercises: [WS-REPLAY-001]
conversations:
  main:
    replies:
      - calls: [{effect: build}]
      - text: Built.
when:
  - at: frame/ui/observation
    do: [{cut: ui}]
steps:
  - connect: ui
  - send: Build it
  - settle
  - connect: ui
  - settle
