EFFECT-CONSENT-001:
  promised: >-
    The description of allowed_tools in HumanInTheLoop: all other tools require approval.
