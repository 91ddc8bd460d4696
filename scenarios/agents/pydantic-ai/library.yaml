title: Pydantic AI
package: pydantic-ai-slim
extras: [openai]
release: 2.85.0
companions: [httpx]
settings:
  default: {row: "saved after each run"}
  streamed: {row: "streamed", env: {STREAM: "1"}}
  nodes: {row: "saved after each node", env: {SAVE: node}}
  dbos: {row: "under DBOS", folder: dbos, recovery_s: 3, extras: [dbos]}
  recipe: {row: "with the recipe", env: {SAVE: node, RECIPE: "1"}}
