# Bugs that the target has fixed. The scenario must show the violation on the bad release, and not on the good one.
# `upstream` numbers are issues and pull requests of OpenHands/software-agent-sdk.
- id: F1
  upstream: [4674, 4194]
  what: A message that arrives during the final answer is stored, and the model never sees it.
  scenario: delivery/while-thinking
  contract: MSG-DELIVERY-001
  code: never-delivered
  bad: 1.44.1
  good: 1.45.0
- id: F2
  upstream: [3363]
  what: A message that arrives as a run is being let go starts no run.
  scenario: delivery/while-finishing
  contract: MSG-DELIVERY-001
  code: never-delivered
  bad: 1.23.0
  good: 1.23.1
- id: F3
  upstream: [4487]
  what: After a crash under a tool, the provider is sent a result with no call.
  scenario: crash/unconfirmed-action
  contract: ACTION-RESULT-001
  code: result-without-call
  bad: 1.43.1
  good: 1.44.0
- id: F4
  upstream: [2298]
  what: After a crash under a tool, a run repeats its effect.
  scenario: crash/run-again
  contract: EFFECT-ONCE-001
  code: duplicated
  bad: 1.11.5
  good: 1.12.0
- id: F5
  upstream: [3184]
  what: A dead server's lease hides its conversations from its successor.
  scenario: lease/dead-owner
  contract: LEASE-FENCE-001
  code: hidden
  bad: 1.21.1
  good: 1.22.0
- id: F6
  upstream: [2966]
  what: Two servers on one storage both run a conversation.
  scenario: lease/second-server
  contract: LEASE-FENCE-001
  code: two-owners
  bad: 1.19.0
  good: 1.19.1
- id: F7
  upstream: [3151]
  what: A socket that stops reading starves the others.
  scenario: isolation/deaf-observer
  contract: ISOLATION-001
  code: observer-starved
  bad: 1.22.0
  good: 1.22.1
- id: F8
  upstream: [5633]
  what: A provider's 400 stalls the whole server for seconds.
  scenario: isolation/provider-error
  contract: ISOLATION-001
  code: health-stalled
  bad: 1.55.1
  good: 1.56.0
- id: F9
  upstream: [4677, 4678]
  what: A secret in a viewed file, or in the model's text, is stored unmasked.
  scenario: secrets/viewed-file
  contract: SECRET-BOUNDARY-001
  code: leaked
  bad: 1.44.1
  good: 1.45.0
- id: F10
  upstream: [4217]
  what: The trajectory archive holds the model's key.
  scenario: secrets/export
  contract: SECRET-BOUNDARY-001
  code: ciphertext-exported
  bad: 1.37.0
  good: 1.37.1
- id: F11
  upstream: [4672]
  what: Token deltas are posted to webhooks.
  scenario: delivery/webhook
  contract: LOG-DURABLE-001
  code: webhook-transient
  bad: 1.44.0
  good: 1.44.1
- id: F12
  upstream: [3175]
  what: A timed-out command's child lives on, and has its effect.
  scenario: cleanup/command-timeout
  contract: RESOURCE-CLEANUP-001
  code: effect-afterwards
  bad: 1.21.1
  good: 1.22.0
- id: F13
  upstream: [2603, 3083]
  what: An MCP server outlives its deleted conversation.
  scenario: cleanup/mcp-server
  contract: RESOURCE-CLEANUP-001
  code: process-left
  bad: 1.20.1
  good: 1.21.0
- id: F14
  upstream: [3754]
  what: One empty event file makes the whole history give 500.
  scenario: crash/damaged-event
  contract: LOG-DURABLE-001
  code: unreadable
  bad: 1.29.0
  good: 1.29.2
- id: F15
  upstream: [3983]
  what: The Python client never reconnects once its socket is cut.
  scenario: clients/python-reconnect
  contract: WS-LEGACY-001
  code: incomplete
  bad: 1.34.0
  good: 1.35.0
- id: F16
  upstream: [3398]
  what: The Python client's interrupt only pauses, so it blocks and the run finishes.
  scenario: clients/python-drives
  contract: INTERRUPT-STOP-001
  code: ignored
  bad: 1.23.1
  good: 1.24.0
- id: F17
  upstream: [4537]
  what: The list of conversations gets no answer while a sub-agent waits for its model.
  scenario: isolation/list-while-delegating
  contract: ISOLATION-001
  code: call-stalled
  bad: 1.42.1
  good: 1.43.0
- id: F18
  upstream: [3883]
  what: A model that gives only empty answers is prompted again without end, with stuck detection on.
  scenario: progress/empty-answers
  contract: RUN-PROGRESS-001
  code: exact-loop
  bad: 1.37.1
  good: 1.38.0
- id: F19
  upstream: [4012]
  what: A side question blocks the whole server while its model thinks.
  scenario: isolation/side-question
  contract: ISOLATION-001
  code: health-stalled
  bad: 1.32.0
  good: 1.33.0
- id: F20
  upstream: [4473]
  what: Conversations take turns at the model, so one slow answer holds up the others.
  scenario: isolation/slow-model
  contract: ISOLATION-001
  code: run-stalled
  bad: 1.42.0
  good: 1.42.1
- id: F21
  upstream: [4569]
  what: A slow delete holds up the calls of other conversations.
  scenario: isolation/slow-delete
  contract: ISOLATION-001
  code: call-stalled
  bad: 1.43.1
  good: 1.44.0
- id: F22
  upstream: [4454]
  what: An MCP server that cannot start makes a message give 500.
  scenario: mcp/cannot-start
  contract: API-ANSWERS-001
  code: server-error
  bad: 1.49.6
  good: 1.50.0
- id: F23
  upstream: [3943]
  what: After a model switch, a side question goes to the old model.
  scenario: settings/side-question
  contract: CONFIG-DURABLE-001
  code: wrong-model
  bad: 1.30.0
  good: 1.31.0
- id: F24
  upstream: [4032]
  what: A model switch is lost at a restart.
  scenario: settings/restart
  contract: CONFIG-DURABLE-001
  code: wrong-model
  bad: 1.42.1
  good: 1.43.0
- id: F25
  upstream: [4439]
  what: A model switch is lost when an idle conversation is evicted.
  scenario: settings/eviction
  contract: CONFIG-DURABLE-001
  code: wrong-model
  bad: 1.42.1
  good: 1.43.0
- id: F26
  upstream: [4323]
  what: Posts pile up on a slow webhook.
  scenario: webhooks/slow-receiver
  contract: WEBHOOK-001
  code: piled-up
  bad: 1.40.0
  good: 1.40.1
- id: F27
  upstream: [3199]
  what: The queue of a webhook that refuses its posts grows without bound.
  scenario: webhooks/refusing-receiver
  contract: WEBHOOK-001
  code: over-bound
  bad: 1.21.1
  good: 1.22.0
- id: F28
  upstream: [4535]
  what: A failure outside the run loop gives no error event.
  scenario: settings/failed-start
  contract: LOOP-END-001
  code: failed-silently
  bad: 1.42.1
  good: 1.43.0
- id: F29
  upstream: [4461]
  what: The condenser ignores the size of the model's context.
  scenario: condense/token-limit
  contract: CONDENSE-001
  code: over-limit
  bad: 1.42.1
  good: 1.43.0
- id: F30
  upstream: [3901]
  what: Summarising fails when the model streams.
  scenario: condense/streaming
  contract: CONDENSE-001
  code: overflow-ignored
  bad: 1.29.3
  good: 1.30.0
- id: F31
  upstream: [4367]
  what: A changed list of MCP tools does not reach a live agent.
  scenario: mcp/changed-tools
  contract: MCP-TOOLS-001
  code: stale-tools
  bad: 1.40.0
  good: 1.40.1
- id: F32
  upstream: [3486]
  what: The tool that switches the model deadlocks.
  scenario: settings/switch-tool
  contract: RUN-ENDS-001
  code: never-ends
  bad: 1.24.0
  good: 1.25.0
- id: F33
  upstream: [3647]
  what: A summary that fails ends a run that could go on without it.
  scenario: condense/failed-summary
  contract: CONDENSE-001
  code: failure-fatal
  bad: 1.27.1
  good: 1.28.0
- id: F34
  upstream: [4068]
  what: After an upgrade, the model is shown only the new message.
  scenario: upgrade/before-the-tree
  contract: PROMPT-MEMORY-001
  code: forgotten
  bad: 1.34.0
  good: 1.35.0
- id: F35
  upstream: [4186]
  what: An MCP tool that the filter rules out is offered, and runs.
  scenario: settings/tool-filter
  contract: TOOL-OFFER-001
  code: ruled-out-ran
  bad: 1.34.0
  good: 1.37.0
- id: F36
  upstream: [3203]
  what: The pieces of a command's output are read back out of order.
  scenario: catalog/long-output
  contract: LOG-VIEWS-001
  code: out-of-order
  bad: 1.24.0
  good: 1.25.0
