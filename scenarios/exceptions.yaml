# Defects confirmed in the target. A violation with one of these signatures still fails, marked as known.
- id: D2
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=yes
    - ACTION-RESULT-001/result-without-call/after=kill,approved=yes
  releases: ==1.58.2
  reason: >-
    The approval is not saved before the tool runs, so after a crash the action looks pending and runs again.
  scenario: crash/approved-action
