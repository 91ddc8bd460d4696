EFFECT-CONSENT-001:
  promised: >-
    The description of FunctionTool.needs_approval: the run is interrupted, and the call must be approved or rejected
    before it goes on.
