about: The model makes the same invalid call three times, and would then put it right.
conversations:
  main:
    stuck_detection: true
    replies:
      - {calls: [{tool: terminal, arguments: {timeout: 5}}], times: 3}
      - calls: [{effect: build}]
      - text: Built.
steps:
  - send: Build it
  - settle
