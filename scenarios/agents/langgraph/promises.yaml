EFFECT-CONSENT-001:
  promised: >-
    LangChain's HumanInTheLoopMiddleware, the description of interrupt_on: a tool that it lists needs a decision.
