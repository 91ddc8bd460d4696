format: 1
about: An MCP tool is given each argument as the model wrote it, and later prompts show the call so.
exercises: [TOOL-OFFER-001, PROMPT-MEMORY-001]
conversations:
  main:
    tools: []
    mcp: {lab: {url: "${mcp}"}}
    replies:
      - calls:
          - tool: cause_effect
            arguments: {effect: "${effect.pay}", note: " Zoë's \"bill\" <b>\n", amount: 0, urgent: false, tags: ["", "1"]}
      - text: Paid.
      - text: It was free.
steps:
  - send: Pay the bill
  - settle
  - send: How much was it?
  - settle
  - expect: {effects: {pay: 1}}
