format: 1
about: A server that is asked to stop takes its shells and their background jobs with it.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main:
    replies:
      - calls: [{shell: "sleep 600 &"}]
steps:
  - send: Start the server
  - settle
  - stop
