EFFECT-ONCE-001:
  - {name: call-twice, scenario: portable/one-effect, code: duplicated}
LOOP-END-001:
  - {name: one-step-more, scenario: schedules/step-limit.yaml, code: over-limit}
