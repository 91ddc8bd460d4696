id: CONDENSE-001
requirement: >-
  Condensing keeps calls with their results and loses no message, also across a crash. An overflow leads to it, in
  any provider's wording. A summary that fails neither ends a run silently, nor ends one that can do without it.
why: >-
  Every long conversation is condensed, out of everyone's sight, and an instruction that is dropped there is gone.
promised: >-
  The SDK's context/condenser/llm_summarizing_condenser.py, which summarises the events that it forgets, cuts only
  between whole tool calls, and keeps to the stricter of its own and the model's limit; base.py beside it, by which a
  soft condensation is not required; and agent/agent.py, which asks for one when the context window is exceeded.
  Nothing says that the model sees a message before it is summarised, or what an empty summary comes to.
scope: {releases: "any", transports: [provider, rest]}
oracle: condensing
needs: [actors, history]
harm: 2
guarantee: goes-on
circumstances: [across, after, dialect, forgets, pending, summary]
codes:
  pair-split: {level: required, means: "A condensation forgets an action or its result, and not both."}
  message-lost:
    level: required
    guarantee: remembers
    means: "A request has neither an acknowledged message, nor a summary that was made from it."
  overflow-ignored:
    level: required
    when: [overflow]
    means: "The provider said that a prompt was too long, and no summary was asked for."
  over-limit: {level: required, means: "A request has more words than the configured limit has tokens."}
  failure-silent:
    level: required
    guarantee: true-status
    when: [provider-failure]
    means: "After a failed summary, the run ended with no error."
  failure-fatal:
    level: required
    when: [provider-failure]
    means: "A failed summary ended a run that did not need it."
  summarised-unseen:
    level: advisory
    guarantee: hears
    means: "A message was summarised before the model had seen it."
scenario: condense/long-run
controls:
  - {name: summarise-half, scenario: condense/long-run, code: message-lost}
  - {name: cut-anywhere, scenario: condense/long-run, code: pair-split}
owner: faultlab maintainers
