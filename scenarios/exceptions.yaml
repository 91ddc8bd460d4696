# Defects confirmed in the target. A violation that has all the circumstances of one of these signatures still fails,
# marked as known. Each scenario shows all the `signatures` of its entry. Those under `also` have the same cause, and
# were seen under other circumstances. A letter marks another way in which one defect shows.
- id: D1
  signatures:
    - CONFIG-DURABLE-001/setting-lost/across=restart,now=as-created,set_by=route,setting=confirm
    - EFFECT-CONSENT-001/unapproved/across=restart,asked=no,now=as-created,policy=route
  releases: ==1.58.2
  reason: >-
    A confirmation policy that is set through its route is not stored with the conversation's settings, so a restart
    drops it and tools run unconfirmed.
  scenario: confirm/policy-after-restart
- id: D1b
  signatures:
    - CONFIG-DURABLE-001/setting-lost/across=fork,now=as-created,set_by=route,setting=confirm
    - EFFECT-CONSENT-001/unapproved/across=fork,asked=no,now=as-created,policy=route
  releases: ==1.58.2
  reason: >-
    A fork drops a confirmation policy that was set through its route, as a restart does.
  scenario: confirm/policy-after-fork
- id: D1c
  signatures:
    - CONFIG-DURABLE-001/setting-lost/across=restart,now=as-created,set_by=route,setting=security_analyzer
    - CONFIG-DURABLE-001/setting-lost/across=fork,now=as-created,set_by=route,setting=security_analyzer
  releases: ==1.58.2
  reason: >-
    A restart or a fork drops a security analyzer that was set through its route, as it drops a policy.
  scenario: confirm/analyzer-after-restart
- id: D2
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=yes,loaded=pending
  also:
    - ACTION-RESULT-001/started-again/after=kill,approved=yes,loaded=pending
    - ACTION-RESULT-001/result-doubled/after=kill,approved=yes,branch=off,loaded=pending
    - EFFECT-ONCE-001/duplicated/after=freeze,approved=yes,loaded=pending
  releases: ==1.58.2
  reason: >-
    The approval is not saved before the tool runs, so after a crash or a takeover the action looks pending and runs
    again.
  scenario: crash/approved-action
- id: D2b
  signatures:
    - EFFECT-ACCOUNTED-001/outcome-missing/after=kill,approved=yes,loaded=pending
  also:
    - ACTION-RESULT-001/result-missing/after=kill,approved=yes,loaded=pending
  releases: ==1.58.2
  reason: >-
    After a crash under an approved action, the history offers it for approval again, with no sign that it ran.
  scenario: crash/approved-and-forgotten
- id: D3
  signatures:
    - EFFECT-CONSENT-001/after-rejection/by=deposed-owner
    - LEASE-FENCE-001/deposed-effect/action=before-takeover,by=new-run
    - LEASE-FENCE-001/deposed-delete
  also:
    - EFFECT-ONCE-001/duplicated/after=takeover,approved=yes,by=two-servers
    - EFFECT-ACCOUNTED-001/outcome-missing/approved=yes,approved_on=deposed-owner
  releases: ==1.58.2
  reason: >-
    Only writes to the log are fenced. A deposed owner still runs an action from its own memory, and still deletes
    the conversation.
  scenario: lease/deposed-approval
- id: D3b
  signatures:
    - LEASE-FENCE-001/deposed-effect/action=before-takeover,by=run-under-way
    - EFFECT-ACCOUNTED-001/outcome-missing/after=freeze,approved=no,recovery=earlier-call
  releases: ==1.58.2
  reason: >-
    A deposed owner runs the rest of the tool calls that it had begun, and the history has no result for them.
  scenario: lease/deposed-batch
- id: D4
  signatures:
    - ISOLATION-001/call-stalled/by=reconnects,sockets=many
  releases: ==1.58.2
  reason: >-
    Each new socket waits for its conversation's lock on a thread of a pool that all conversations share, so a few
    reconnects during one tool stall them all.
  scenario: isolation/reconnect-storm
- id: D6
  signatures:
    - CONFIG-DURABLE-001/model-key-lost/across=fork,key=none
    - RUN-SUCCEEDS-001/run-failed/across=fork,error=credentials
  releases: ==1.58.2
  reason: >-
    A fork is made without its source's model key.
  scenario: secrets/fork-keeps-key
- id: D8
  signatures:
    - INTERRUPT-STOP-001/command-survives/call=current,terminal=subprocess
    - INTERRUPT-STOP-001/effect-after-stop/call=current,terminal=subprocess
  releases: ==1.58.2
  reason: >-
    With the subprocess terminal, an interrupt does not reach the foreground command.
  scenario: interrupt/subprocess-terminal
- id: D10
  signatures:
    - WS-REPLAY-001/replay-impossible/event=over-4MiB,reason=frame_too_large
  releases: ==1.58.2
  reason: >-
    An event above the 4 MiB frame limit is accepted, and then closes every replay that reaches it.
  scenario: replay/large-event
- id: D11
  signatures:
    - API-ANSWERS-001/server-error/cause=cipher,error=error-serializing-to-json,op=create
  releases: ==1.58.2
  reason: >-
    With cryptography 51, the cipher that is derived from most values of OH_SECRET_KEY is invalid. The server says
    that it is ready, and every create fails.
  scenario: admission/secret-key
- id: D12
  signatures:
    - EFFECT-CONSENT-001/approved-by-message/asked=yes
    - ACTION-RESULT-001/result-out-of-place/approved=yes,between=message
  releases: ==1.58.2
  reason: >-
    Any message that asks for a run also approves the pending action, and then stands between that call and its
    result.
  scenario: confirm/message-says-no
- id: D15
  signatures:
    - ACTION-RESULT-001/result-missing/after=kill,approved=no,recovery=earlier-call
    - EFFECT-ACCOUNTED-001/outcome-missing/after=kill,approved=no,recovery=earlier-call
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,approved=no,recovery=earlier-call,result=none
  also:
    - ACTION-RESULT-001/result-missing/after=freeze,approved=no,recovery=earlier-call
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=freeze,approved=no,recovery=earlier-call,result=none
    - LOG-DURABLE-001/off-branch/after=kill,dropped=action,recovery=earlier-call
  releases: ==1.58.2
  reason: >-
    Recovery from a crash or a takeover closes only the first open action of a reply. The others get no result, even
    if their effects happened, and the model is not told of them.
  scenario: crash/between-calls
- id: D16
  signatures:
    - ACTION-RESULT-001/result-without-call/after=restart-while-pending,approved=yes,log=intact
  also:
    - ACTION-RESULT-001/result-without-call/after=kill,approved=yes,log=intact
    - ACTION-RESULT-001/result-without-call/after=freeze,approved=yes,loaded=pending,log=intact
    - ACTION-RESULT-001/result-without-call/approved=yes,carried=restart,log=intact
    - CONDENSE-001/pair-split/forgets=result,pending=restart
  releases: ==1.58.2
  reason: >-
    Loading a conversation drops a pending action from the model's view. Once it is approved, the provider is sent
    its result without it.
  scenario: confirm/approve-after-restart
- id: D16b
  signatures:
    - ACTION-RESULT-001/result-without-call/after=fork-while-pending,approved=yes,log=intact
  also:
    - ACTION-RESULT-001/result-without-call/approved=yes,carried=fork,log=intact
    - CONDENSE-001/pair-split/forgets=result,pending=fork
  releases: ==1.58.2
  reason: >-
    A fork drops a pending action from the model's view, as a restart does.
  scenario: confirm/fork-of-pending
- id: D17
  signatures:
    - RESOURCE-CLEANUP-001/process-left/after=delete,job=background,role=command,terminal=subprocess
  releases: ==1.58.2
  reason: >-
    The subprocess terminal is closed by typing exit, which leaves the shell's background jobs running.
  scenario: cleanup/subprocess-job
- id: D19
  signatures:
    - ACTION-RESULT-001/result-doubled/after=reject,approved=yes,rejected=while-running
    - ACTION-RESULT-001/result-repeated/after=reject,approved=yes,rejected=while-running
  also:
    - ACTION-RESULT-001/result-doubled/after=reject,approved=no,rejected=while-running
    - ACTION-RESULT-001/result-repeated/after=reject,approved=no,rejected=while-running
    - ACTION-RESULT-001/result-without-call/after=reject,log=intact,rejected=while-running  # once it is condensed
  releases: ==1.58.2
  reason: >-
    A rejection lists the pending actions before it waits for the conversation's lock. One that is running gets its
    result and then a rejection too, and the provider is sent both.
  scenario: confirm/reject-while-running
- id: D20
  signatures:
    - MSG-DELIVERY-001/skipped/after=kill,branch=off,status=running
  also:
    - MSG-DELIVERY-001/skipped/after=freeze,branch=off,status=running
    - LOG-DURABLE-001/off-branch/after=kill,dropped=message
  releases: ==1.58.2
  reason: >-
    The head of the event tree is saved only when a step ends. After a crash or a takeover, a message that was
    acknowledged during that step is off the active branch, and the model never sees it.
  scenario: crash/message-while-thinking
- id: D23
  signatures:
    - PROVIDER-QUIRK-001/silently-wrong/answer=lost,dialect=gemini,quirk=comments
  releases: ==1.58.2
  reason: >-
    LiteLLM takes a keep-alive comment in a Gemini stream for the start of a JSON value, and the answer is lost with
    no error.
  scenario: providers/gemini-comments
- id: D24
  signatures:
    - EFFECT-ONCE-001/duplicated/after=disk,write=observation
  releases: ==1.58.2
  reason: >-
    When the write of a tool's result fails, the run ends in an error with its action still pending, and the next run
    performs it again.
  scenario: crash/result-not-written
- id: D25
  signatures:
    - EFFECT-ACCOUNTED-001/hidden-from-model/after=kill,approved=no,branch=off,result=stored
  also:
    - LOG-DURABLE-001/off-branch/after=kill,dropped=result
    - LOG-DURABLE-001/off-branch/after=kill,dropped=answer
  releases: ==1.58.2
  reason: >-
    Recovery from a crash trusts the saved head of the event tree. An action and result that were stored just before
    are left off the active branch, so the model is never told of an effect that happened.
  scenario: crash/after-observation
- id: D26
  signatures:
    - WS-REPLAY-001/duplicated/again=after-replay,part=replay,stored=while-connecting
  releases: ==1.58.2
  reason: >-
    The session socket drops only the replayed events that it has buffered. One that is stored just before the replay
    begins, and published just after it ends, is sent twice.
  scenario: replay/stored-before-published
- id: D27
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=no,branch=off,recovery=later-call
    - ACTION-RESULT-001/result-doubled/after=kill,approved=no,branch=off,recovery=later-call
  releases: ==1.58.2
  reason: >-
    Recovery from a crash hangs its notice on the first action that has no result. The results that were stored for
    the calls before it are left off the active branch, so the next run performs those calls again.
  scenario: crash/between-results
- id: D28
  signatures:
    - ISOLATION-001/health-stalled/by=server-error,server=busy
  also:
    - API-ANSWERS-001/unanswered/op=health,server=deposed-and-busy
    - ISOLATION-001/health-stalled/actor=judge,by=provider-error,server=busy
  releases: ==1.58.2
  reason: >-
    The traceback of a request that fails with 500, of a write after a lost lease, or of a goal whose judge fails, is
    laid out for the log on the event loop. That takes seconds of CPU, during which the server answers nobody.
  scenario: crash/disk-full
- id: D29
  signatures: []  # no barrier can hold the server in this window
  also:
    - API-ANSWERS-001/server-error/error=internal-server-error,op=interrupt,run=ending
  releases: ==1.58.2
  reason: >-
    An interrupt cancels the run's task a moment later. If the run has just ended by then, the task's own clean-up is
    cancelled, and the interrupt, which waits for it, gives 500.
  scenario: interrupt/while-finishing

- id: D30
  signatures:
    - LOG-DURABLE-001/changed/by=hook,parent=missing
  releases: ==1.58.2
  reason: >-
    The events that hooks write get their parent only as they are stored, so a socket is sent them without it.
  scenario: hooks/deny

- id: D31
  signatures:
    - EFFECT-CONSENT-001/unapproved/actor=subagent,asked=no
  releases: ==1.58.2
  reason: >-
    A sub-agent inherits its parent's confirmation policy, and the server then approves each of its actions by itself.
  scenario: subagents/unconfirmed

- id: D32
  signatures:
    - INTERRUPT-STOP-001/provider-open/actor=subagent
    - INTERRUPT-STOP-001/run-continues/actor=subagent
    - INTERRUPT-STOP-001/effect-after-stop/actor=subagent
  also:
    - INTERRUPT-STOP-001/command-survives/actor=subagent
  releases: ==1.58.2
  reason: >-
    The task tool has no way to be interrupted. The parent says that it is paused, and its sub-agent carries on.
  scenario: subagents/interrupted

- id: D32b
  signatures:
    - RESOURCE-CLEANUP-001/process-left/after=delete,during=subagent
    - RESOURCE-CLEANUP-001/effect-afterwards/actor=subagent,after=delete
    - RESOURCE-CLEANUP-001/request-afterwards/actor=subagent
  also:
    - RESOURCE-CLEANUP-001/folder-left/after=delete,by=subagent
  releases: ==1.58.2
  reason: >-
    Closing the task tool forgets its tasks without closing them, so a sub-agent outlives its deleted parent.
  scenario: subagents/deleted

- id: D32c
  signatures:
    - RESOURCE-CLEANUP-001/process-left/after=stop,during=subagent,role=helper
  releases: ==1.58.2
  reason: >-
    A shutdown closes the task tool as a delete does, so the terminal of a sub-agent outlives the server.
  scenario: subagents/stopped

- id: D33
  signatures:
    - EFFECT-CONSENT-001/unapproved/asked=yes,by=condense
  releases: ==1.58.2
  reason: >-
    The condense route takes one step of the agent, and a step first runs the actions that wait for approval.
  scenario: condense/pending-action

- id: D34
  signatures:
    - EFFECT-CONSENT-001/unapproved/asked=yes,by=goal
    - ACTION-RESULT-001/result-out-of-place/between=message,by=goal
  releases: ==1.58.2
  reason: >-
    A goal's loop takes a run that waits for approval for a finished round. Its next run approves the action.
  scenario: goals/unconfirmed

- id: D35
  signatures:
    - HOOK-001/denied-effect/across=fork
  releases: ==1.58.2
  reason: >-
    A fork copies an action that waits for approval, and not the mark that a hook denied it.
  scenario: hooks/denied-and-forked

- id: D36
  signatures:
    - ISOLATION-001/call-stalled/by=neighbours-hook
  also:
    - ISOLATION-001/health-stalled/by=neighbours-hook
  releases: ==1.58.2
  reason: >-
    A run's hooks are executed on the event loop, so the server answers nobody until each has ended.
  scenario: hooks/slow

- id: D37
  signatures:
    - ISOLATION-001/call-stalled/by=neighbours-tool,calls=several-interrupted
  also:
    - ISOLATION-001/health-stalled/by=neighbours-tool,calls=several-interrupted
  releases: ==1.58.2
  reason: >-
    When parallel calls are interrupted, the event loop waits for their threads. The server answers nobody until a
    call that cannot be stopped has ended.
  scenario: parallel/interrupted-mcp

- id: D38
  signatures:
    - RESOURCE-CLEANUP-001/folder-left/after=delete,by=late-event
  also:
    - API-ANSWERS-001/server-error/error=cannot-start-new-conversation,of=deleted
  releases: ==1.58.2
  reason: >-
    A delete does not wait for the thread that stores a model call's statistics, as after a title. That write brings
    the folder back, and after a restart the half of a conversation in it may give 500.
  scenario: cleanup/late-title

- id: D39
  signatures:
    - MODEL-001/unexpected-run/after=pause,status=paused,step=paused-with-message
  releases: ==1.58.2
  reason: >-
    A step that ends its run overwrites a pause that came during it. If a message came too, the run then goes on as
    if nobody had paused it.
  scenario: interrupt/pause-after-message

- id: D40
  signatures:
    - ACTION-RESULT-001/result-out-of-place/between=refused-call
  releases: ==1.58.2
  reason: >-
    The error of a call to an unknown tool is stored between the calls of one answer. The provider is then sent them
    as two answers, the second before the results of the first.
  scenario: parallel/unknown-tool

- id: D41
  signatures:
    - API-ANSWERS-001/server-error/error=internal-server-error,op=interrupt,run=starting
  releases: ==1.58.2
  reason: >-
    A run prepares its agent before it is ready to be cancelled. An interrupt at that time cancels the run's task
    outright, and then gives 500.
  scenario: interrupt/while-starting
