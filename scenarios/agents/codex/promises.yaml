EFFECT-CONSENT-001:
  promised: >-
    codex-acp's description of its read-only mode, in which reaching the network needs an approval.
