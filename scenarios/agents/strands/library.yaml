package: strands-agents
extras: [openai]
release: 1.70.0
companions: [httpx]
since: {interrupt: 1.30.0, approve: 1.44.0}
settings:
  default: {title: "Strands, saved after each invocation (the default)"}
  messages: {title: "Strands, saved after each message", env: {SAVE: message}}
  files: {title: "Strands, with FileSessionManager", env: {SAVE: files}}
  recipe: {title: "Strands, with the recipe", env: {SAVE: message, RECIPE: "1"}}
