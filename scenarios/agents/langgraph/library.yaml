package: langgraph
release: 1.3.6
companions: [langchain, langchain-openai, langgraph-checkpoint-sqlite, httpx]
settings:
  default: {title: "LangGraph, durability async (the default)"}
  sync: {title: "LangGraph, durability sync", env: {DURABILITY: sync}}
  exit: {title: "LangGraph, durability exit", env: {DURABILITY: exit}}
  recipe: {title: "LangGraph, with the recipe", env: {DURABILITY: sync, RECIPE: "1"}}
  v3: {env: {EVENTS: v3}}
