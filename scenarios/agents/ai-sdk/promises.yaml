EFFECT-CONSENT-001:
  promised: >-
    The docs, ai-sdk-ui/chatbot-tool-usage: a tool with approval executes only after the user approves.
  only: [unapproved, approved-by-message]
