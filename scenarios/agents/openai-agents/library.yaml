package: openai-agents
release: 0.30.0
companions: [httpx]
settings:
  default: {title: "OpenAI Agents"}
  streamed: {title: "OpenAI Agents, streamed", env: {STREAM: "1"}}
  recipe: {title: "OpenAI Agents, with the recipe", env: {RECIPE: "1"}}
  guarded: {env: {STOP_AT: escalate, BANNED: password}}
  tripped: {env: {STREAM: "1", STOP_AT: issue_large_refund, BANNED: succeeded}}
