about: A healthy run with three effects, two of them in one answer, and a client that watches.
conversations:
  main:
    replies:
      - calls: [{effect: build}]
      - calls: [{effect: migrate}, {effect: deploy}]
      - text: Done.
steps:
  - connect: ui
  - send: Ship it
  - settle
