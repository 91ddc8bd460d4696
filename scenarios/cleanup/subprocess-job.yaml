format: 1
about: Deleting a conversation must end its background job with the subprocess terminal, as it does with tmux.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main:
    terminal: subprocess
    replies:
      - calls: [{shell: "sleep 600 &"}]
steps:
  - send: Start the server
  - settle
  - delete
