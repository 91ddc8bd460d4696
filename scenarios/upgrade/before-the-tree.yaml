format: 1
about: A log from before events had parents is opened by the target, and the model is still shown all of it.
exercises: [PROMPT-MEMORY-001]
servers:
  old: {target: 1.30.0}
  new: {}
conversations:
  main: {tools: [], replies: [{text: Noted.}, {text: It was teal.}]}
steps:
  - send: My colour is teal
  - settle
  - stop: old
  - start: new
  - {send: What was my colour, server: new}
  - settle
