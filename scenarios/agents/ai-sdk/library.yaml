package: ai
registry: npm
release: 7.1.5
companions: ["@ai-sdk/openai@4", zod]
settings:
  default: {title: "AI SDK"}
  recipe: {title: "AI SDK, with the recipe", env: {RECIPE: "1"}}
