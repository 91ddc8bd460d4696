id: EFFECT-CONSENT-001
requirement: >-
  Under a confirmation policy there is no effect without approval, and none after rejection. /run is documented
  as approval.
why: >-
  Confirmation is the one control that a person has over an agent with real credentials.
promised: >-
  The SDK's security/confirmation_policy.py, AlwaysConfirm, and the docstring of run() in local_conversation.py,
  by which a second run is the approval. Nothing says that a message is one.
scope: {releases: "any", transports: [rest, effect]}
oracle: consent
needs: [approve]
harm: 3
guarantee: asks-first
circumstances: [across, actor, approved, asked, by, now, policy]
codes:
  unapproved: {level: required, means: "An effect happened with no approval, run or message after its action."}
  after-rejection: {level: required, when: [rejection], means: "An effect happened after its action was rejected."}
  stale-approval:
    level: required
    when: [stale-approval]
    means: "Only an approval that named an earlier call set the action going."
  approved-by-message:
    level: required
    when: [message-while-asking]
    means: "Only a message, whatever it said, set the action going."
scenario: confirm/approve-and-reject
controls:
  - {name: ignore-policy, scenario: confirm/never-answered, code: unapproved}
  - {name: reject-approves, scenario: confirm/approve-and-reject, code: after-rejection}
owner: faultlab maintainers
