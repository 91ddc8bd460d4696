format: 1
about: A model that gives only empty answers is stopped, although the server prompts it again after each.
exercises: [RUN-PROGRESS-001]
conversations:
  main:
    stuck_detection: true
    replies:
      - {text: "", times: 15}
steps:
  - send: Tidy the changelog
  - settle
