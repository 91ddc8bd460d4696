title: LangGraph
package: langgraph
release: 1.3.6
companions: [langchain, langchain-openai, langgraph-checkpoint-sqlite, httpx]
settings:
  default: {row: "durability async (the default)"}
  sync: {row: "durability sync", env: {DURABILITY: sync}}
  exit: {row: "durability exit", env: {DURABILITY: exit}}
  recipe: {row: "with the recipe", env: {DURABILITY: sync, RECIPE: "1"}}
  v3: {env: {EVENTS: v3}}
