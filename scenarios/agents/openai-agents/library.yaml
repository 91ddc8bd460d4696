title: OpenAI Agents
package: openai-agents
release: 0.30.0
companions: [httpx]
settings:
  default: {row: ""}
  streamed: {row: "streamed", env: {STREAM: "1"}}
  recipe: {row: "with the recipe", env: {RECIPE: "1"}}
  guarded: {env: {STOP_AT: escalate, BANNED: password}}
  tripped: {env: {STREAM: "1", STOP_AT: issue_large_refund, BANNED: succeeded}}
