title: Strands
package: strands-agents
extras: [anthropic]
release: 1.70.0
companions: [httpx]
since: {interrupt: 1.30.0, approve: 1.44.0}
settings:
  default: {row: "saved after each invocation (the default)"}
  messages: {row: "saved after each message", env: {SAVE: message}}
  recipe: {row: "with the recipe", env: {SAVE: message, RECIPE: "1"}}
