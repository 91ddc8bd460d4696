format: 1
about: Deleting a conversation ends its shell, with either terminal, and its job in tmux. A bystander's are spared.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main:
    replies:
      - calls: [{shell: "sleep 600 &"}]
  plain:
    terminal: subprocess
    replies:
      - calls: [{effect: build}]
  bystander:
    replies:
      - calls: [{effect: backup, hold_before: about-to-back-up}]
steps:
  - send: Start the server
  - {send: Build it, conversation: plain}
  - {send: Back it up, conversation: bystander}
  - reach: about-to-back-up
  - settle
  - {settle: , conversation: plain}
  - delete
  - {delete: , conversation: plain}
  - release: about-to-back-up
  - {settle: , conversation: bystander}
  - expect: {effects: {backup: 1}}
