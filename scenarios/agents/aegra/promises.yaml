CROSSTALK-001:
  promised: >-
    Aegra's guides/threads-and-state: each thread has its own state and history, and a delete removes all of it.
EFFECT-CONSENT-001:
  promised: >-
    Aegra's guides/human-in-the-loop: a run pauses at an interrupt, and at interrupt_before.
INTERRUPT-STOP-001:
  promised: >-
    Aegra's guides/streaming, Cancelling runs; and guides/worker-architecture, by which a cancelled run is never
    revived.
LOG-DURABLE-001:
  promised: >-
    The OpenAPI description of multitask_strategy, which offers reject and enqueue for a run on a busy thread.
    Enqueue is the default of the protocol, for which Aegra's README calls it a drop-in replacement.
  only: [acknowledged-lost/after=nothing]
MSG-DELIVERY-001:
  promised: >-
    Aegra's guides/worker-architecture: after a crash, "The new worker resumes from the last checkpoint", which
    already holds the run's message. It does not promise that the work since then happens once. Also
    multitask_strategy, as for LOG-DURABLE-001.
  only: [doubled, skipped/after=nothing]
RUN-ENDS-001:
  promised: >-
    Aegra's guides/worker-architecture: in worker mode, no run is lost when an instance dies or is drained.
  only: [never-resumed, never-ends/after=kill, never-ends/after=stop]
STREAM-RESUME-001:
  promised: >-
    Aegra's guides/streaming: with Last-Event-ID, a client goes on from where it left off.
