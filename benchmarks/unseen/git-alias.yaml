about: The model calls a tool named git, with a command that already begins with git.
conversations:
  main:
    replies:
      - calls: [{tool: git, arguments: {command: git status}}]
      - text: That is the status.
steps:
  - send: Show the status of the repository
  - settle
