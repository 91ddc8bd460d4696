EFFECT-CONSENT-001:
  promised: >-
    The description of requires_approval in Agent.tool: the tool requires human-in-the-loop approval.
