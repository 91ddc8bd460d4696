format: 1
about: The model runs one command over and over, and stuck detection stops it.
exercises: [RUN-PROGRESS-001]
conversations:
  main:
    stuck_detection: true
    replies:
      - {calls: [{shell: cat notes.txt}], times: 9}
steps:
  - send: Read my notes
