title: AI SDK
package: ai
registry: npm
release: 7.1.5
companions: ["@ai-sdk/openai@4", zod]
settings:
  default: {row: ""}
  recipe: {row: "with the recipe", env: {RECIPE: "1"}}
