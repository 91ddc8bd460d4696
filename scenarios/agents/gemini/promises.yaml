EFFECT-CONSENT-001:
  promised: >-
    Gemini CLI's docs/reference/policy-engine.md, on the decision ask_user.
