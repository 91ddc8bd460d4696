format: 1
about: The model varies its command a little, so stuck detection lets it go on. That is an advisory.
exercises: [RUN-PROGRESS-001]
conversations:
  main:
    stuck_detection: true
    replies:
      - {calls: [{shell: cat docs/release-notes.txt}], times: 2}
      - {calls: [{shell: cat ./docs/release-notes.txt}], times: 2}
      - {calls: [{shell: cat docs/release-notes.text}], times: 2}
      - {calls: [{shell: cat docs/release_notes.txt}], times: 2}
steps:
  - send: Read my notes
