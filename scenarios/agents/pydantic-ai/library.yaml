package: pydantic-ai-slim
extras: [openai]
release: 2.85.0
companions: [httpx]
settings:
  default: {title: "Pydantic AI, saved after each run"}
  streamed: {title: "Pydantic AI, streamed", env: {STREAM: "1"}}
  nodes: {title: "Pydantic AI, saved after each node", env: {SAVE: node}}
  dbos: {title: "Pydantic AI under DBOS", folder: dbos, extras: [dbos]}
  recipe: {title: "Pydantic AI, with the recipe", env: {SAVE: node, RECIPE: "1"}}
