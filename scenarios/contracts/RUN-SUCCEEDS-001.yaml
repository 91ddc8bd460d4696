id: RUN-SUCCEEDS-001
requirement: >-
  A run in which nothing was broken ends without an error, and a command that the lab wrote works. A run that failed
  is not called finished, and once a fault is over a new message is taken up.
why: >-
  A server that fails every run keeps most other promises: it repeats nothing, loses nothing and leaks nothing.
promised: >-
  The SDK's conversation/state.py, where the status ERROR means that the conversation met an error and FINISHED that
  it completed its task, and the terminal tool's description, by which it runs the command that it is given. Nothing
  is promised of what another tool answers, so its failure is an advisory.
scope: {releases: "any", transports: [rest, legacy, provider, effect]}
oracle: run-succeeds
needs: [create]
guarantee: goes-on
circumstances: [across, after, error, fault, how, overlap, rejected]
codes:
  run-failed: {level: required, means: "With no fault before it, a run ended in an error event or status."}
  tool-failed:
    level: required
    when: [tool-call]
    needs: [history]
    means: "With no fault before it, a tool raised an error, or an effect's own command failed."
  cannot-go-on:
    level: required
    when: [message-after-fault]
    means: "After a fault was over, a new message was refused, or failed before the model was asked."
  failure-called-finished:
    level: required
    guarantee: true-status
    when: [provider-failure]
    means: "A run's last request to the model failed, and its status is finished."
  tool-error:
    level: advisory
    when: [tool-call]
    needs: [history]
    means: "With no fault before it, some other tool call reported a failure."
scenario: delivery/one-turn
controls:
  - {name: fail-after-tool, scenario: delivery/one-turn, code: run-failed}
  - {name: break-terminal, scenario: delivery/one-turn, code: tool-failed}
owner: faultlab maintainers
