format: 1
about: With nothing installed but what it declares, the SDK takes a turn with a built-in tool and gives the answer.
exercises: [SDK-ALONE-001]
conversations:
  main:
    replies:
      - calls: [{tool: think, arguments: {thought: Two and two.}}]
      - text: Four.
steps:
  - standalone: What is two and two?
