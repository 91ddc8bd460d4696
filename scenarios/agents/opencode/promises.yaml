EFFECT-CONSENT-001:
  promised: >-
    OpenCode's docs/permissions, on the action ask.
