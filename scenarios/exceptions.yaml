# What the target was seen to do, confirmed in its source. `promised` says whether that breaks a written promise, and so
# is a defect. A violation that has all the circumstances of one of these signatures still fails,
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
  promised: true
- id: D1b
  signatures:
    - CONFIG-DURABLE-001/setting-lost/across=fork,now=as-created,set_by=route,setting=confirm
    - EFFECT-CONSENT-001/unapproved/across=fork,asked=no,now=as-created,policy=route
  releases: ==1.58.2
  reason: >-
    A fork drops a confirmation policy that was set through its route, as a restart does.
  scenario: confirm/policy-after-fork
  promised: true
- id: D1c
  signatures:
    - CONFIG-DURABLE-001/setting-lost/across=restart,now=as-created,set_by=route,setting=security_analyzer
    - CONFIG-DURABLE-001/setting-lost/across=fork,now=as-created,set_by=route,setting=security_analyzer
  releases: ==1.58.2
  reason: >-
    A restart or a fork drops a security analyzer that was set through its route, as it drops a policy.
  scenario: confirm/analyzer-after-restart
  promised: true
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
  promised: true
- id: D2b
  signatures:
    - EFFECT-ACCOUNTED-001/outcome-missing/after=kill,approved=yes,loaded=pending
  also:
    - ACTION-RESULT-001/result-missing/after=kill,approved=yes,loaded=pending
  releases: ==1.58.2
  reason: >-
    After a crash under an approved action, the history offers it for approval again, with no sign that it ran.
  scenario: crash/approved-and-forgotten
  promised: true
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
  promised: true
- id: D3b
  signatures:
    - LEASE-FENCE-001/deposed-effect/action=before-takeover,by=run-under-way
    - EFFECT-ACCOUNTED-001/outcome-missing/after=freeze,approved=no,recovery=earlier-call
  releases: ==1.58.2
  reason: >-
    A deposed owner runs the rest of the tool calls that it had begun, and the history has no result for them.
  scenario: lease/deposed-batch
  promised: true
- id: D4
  signatures:
    - ISOLATION-001/call-stalled/by=reconnects,sockets=many
  releases: ==1.58.2
  reason: >-
    Each new socket waits for its conversation's lock on a thread of a pool that all conversations share, so a few
    reconnects during one tool stall them all.
  scenario: isolation/reconnect-storm
  promised: true
- id: D6
  signatures:
    - CONFIG-DURABLE-001/model-key-lost/across=fork,key=none
    - RUN-SUCCEEDS-001/run-failed/across=fork,error=credentials
  releases: ==1.58.2
  reason: >-
    A fork is made without its source's model key.
  scenario: secrets/fork-keeps-key
  promised: true
- id: D8
  signatures:
    - INTERRUPT-STOP-001/command-survives/call=current,terminal=subprocess
    - INTERRUPT-STOP-001/effect-after-stop/call=current,terminal=subprocess
  releases: ==1.58.2
  reason: >-
    With the subprocess terminal, an interrupt does not reach the foreground command.
  scenario: interrupt/subprocess-terminal
  promised: true
- id: D10
  signatures:
    - WS-REPLAY-001/replay-impossible/event=over-4MiB,reason=frame_too_large
  releases: ==1.58.2
  reason: >-
    An event above the 4 MiB frame limit is accepted, and then closes every replay that reaches it.
  scenario: replay/large-event
  promised: true
- id: D11
  signatures:
    - API-ANSWERS-001/server-error/cause=cipher,error=error-serializing-to-json,op=create
  releases: ==1.58.2
  reason: >-
    With cryptography 51, the cipher that is derived from most values of OH_SECRET_KEY is invalid. The server says
    that it is ready, and every create fails.
  scenario: admission/secret-key
  promised: true
- id: D12
  signatures:
    - EFFECT-CONSENT-001/approved-by-message/asked=yes
    - ACTION-RESULT-001/result-out-of-place/approved=yes,between=message
  releases: ==1.58.2
  reason: >-
    Any message that asks for a run also approves the pending action, and then stands between that call and its
    result.
  scenario: confirm/message-says-no
  promised: true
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
  promised: true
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
  promised: true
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
  promised: true
- id: D17
  signatures:
    - RESOURCE-CLEANUP-001/process-left/after=delete,job=background,role=command,terminal=subprocess
  releases: ==1.58.2
  reason: >-
    The subprocess terminal is closed by typing exit, which leaves the shell's background jobs running.
  scenario: cleanup/subprocess-job
  promised: true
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
  promised: true
- id: D19b
  signatures:
    - ACTION-RESULT-001/result-doubled/after=reject,rejected=twice
    - ACTION-RESULT-001/result-repeated/after=reject,rejected=twice
  releases: ==1.58.2
  reason: >-
    Two rejections that overlap both list the pending action before either has the lock, so it is rejected twice.
  scenario: confirm/reject-at-once
  promised: true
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
  promised: true
- id: D23
  signatures:
    - PROVIDER-QUIRK-001/silently-wrong/answer=lost,dialect=gemini,quirk=comments
  releases: ==1.58.2
  reason: >-
    LiteLLM takes a keep-alive comment in a Gemini stream for the start of a JSON value, and the answer is lost with
    no error.
  scenario: providers/gemini-comments
  promised: true
- id: D24
  signatures:
    - EFFECT-ONCE-001/duplicated/after=disk,write=observation
  releases: ==1.58.2
  reason: >-
    When the write of a tool's result fails, the run ends in an error with its action still pending, and the next run
    performs it again.
  scenario: crash/result-not-written
  promised: true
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
  promised: true
- id: D26
  signatures:
    - WS-REPLAY-001/duplicated/again=after-replay,part=replay,stored=while-connecting
  releases: ==1.58.2
  reason: >-
    The session socket drops only the replayed events that it has buffered. One that is stored just before the replay
    begins, and published just after it ends, is sent twice.
  scenario: replay/stored-before-published
  promised: true
- id: D27
  signatures:
    - EFFECT-ONCE-001/duplicated/after=kill,approved=no,branch=off,recovery=later-call
    - ACTION-RESULT-001/result-doubled/after=kill,approved=no,branch=off,recovery=later-call
  releases: ==1.58.2
  reason: >-
    Recovery from a crash hangs its notice on the first action that has no result. The results that were stored for
    the calls before it are left off the active branch, so the next run performs those calls again.
  scenario: crash/between-results
  promised: true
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
  promised: true
- id: D29
  signatures: []  # no barrier can hold the server in this window
  also:
    - API-ANSWERS-001/server-error/error=internal-server-error,op=interrupt,run=ending
  releases: ==1.58.2
  reason: >-
    An interrupt cancels the run's task a moment later. If the run has just ended by then, the task's own clean-up is
    cancelled, and the interrupt, which waits for it, gives 500.
  scenario: interrupt/while-finishing
  promised: true
- id: D30
  signatures:
    - LOG-DURABLE-001/changed/by=hook,parent=missing
  releases: ==1.58.2
  reason: >-
    The events that hooks write get their parent only as they are stored, so a socket is sent them without it.
  scenario: hooks/deny
  promised: true
- id: D31
  signatures:
    - EFFECT-CONSENT-001/unapproved/actor=subagent,asked=no
  releases: ==1.58.2
  reason: >-
    A sub-agent inherits its parent's confirmation policy, and the server then approves each of its actions by itself.
  scenario: subagents/unconfirmed
  promised: true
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
  promised: true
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
  promised: true
- id: D32c
  signatures:
    - RESOURCE-CLEANUP-001/process-left/after=stop,during=subagent,role=helper
  releases: ==1.58.2
  reason: >-
    A shutdown closes the task tool as a delete does, so the terminal of a sub-agent outlives the server.
  scenario: subagents/stopped
  promised: true
- id: D33
  signatures:
    - EFFECT-CONSENT-001/unapproved/asked=yes,by=condense
  releases: ==1.58.2
  reason: >-
    The condense route takes one step of the agent, and a step first runs the actions that wait for approval.
  scenario: condense/pending-action
  promised: true
- id: D34
  signatures:
    - EFFECT-CONSENT-001/unapproved/asked=yes,by=goal
    - ACTION-RESULT-001/result-out-of-place/between=message,by=goal
  releases: ==1.58.2
  reason: >-
    A goal's loop takes a run that waits for approval for a finished round. Its next run approves the action.
  scenario: goals/unconfirmed
  promised: true
- id: D35
  signatures:
    - HOOK-001/denied-effect/across=fork
  releases: ==1.58.2
  reason: >-
    A fork copies an action that waits for approval, and not the mark that a hook denied it.
  scenario: hooks/denied-and-forked
  promised: true
- id: D36
  signatures:
    - ISOLATION-001/call-stalled/by=neighbours-hook
  also:
    - ISOLATION-001/health-stalled/by=neighbours-hook
  releases: ==1.58.2
  reason: >-
    A run's hooks are executed on the event loop, so the server answers nobody until each has ended.
  scenario: hooks/slow
  promised: true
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
  promised: true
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
  promised: true
- id: D39
  signatures:
    - MODEL-001/unexpected-run/after=pause,status=paused,step=paused-with-message
  releases: ==1.58.2
  reason: >-
    A step that ends its run overwrites a pause that came during it. If a message came too, the run then goes on as
    if nobody had paused it.
  scenario: interrupt/pause-after-message
  promised: true
- id: D40
  signatures:
    - ACTION-RESULT-001/result-out-of-place/between=refused-call
  releases: ==1.58.2
  reason: >-
    The error of a call to an unknown tool is stored between the calls of one answer. The provider is then sent them
    as two answers, the second before the results of the first.
  scenario: parallel/unknown-tool
  promised: true
- id: D41
  signatures:
    - API-ANSWERS-001/server-error/error=internal-server-error,op=interrupt,run=starting
  releases: ==1.58.2
  reason: >-
    A run prepares its agent before it is ready to be cancelled. An interrupt at that time cancels the run's task
    outright, and then gives 500.
  scenario: interrupt/while-starting
  promised: true

# These do harm, and break no written promise.
- id: D5
  signatures:
    - ISOLATION-001/call-stalled/by=slow-legacy-observer,of=own
    - ISOLATION-001/run-stalled/by=slow-legacy-observer,of=own
  releases: ==1.58.2
  reason: >-
    Publishing waits for each of a conversation's legacy sockets, so one that stops reading keeps its runs from
    starting, and pause and interrupt from returning.
  scenario: isolation/deaf-legacy
  promised: false
- id: D7
  signatures:
    - SECRET-BOUNDARY-001/leaked/kind=secret,surface=legacy-deltas
  releases: ==1.58.2
  reason: >-
    Deltas on the legacy socket are not masked.
  scenario: secrets/streamed
  promised: false
- id: D7b
  signatures:
    - SECRET-BOUNDARY-001/streamed-before-use
  releases: ==1.58.2
  reason: >-
    Deltas on the session socket are masked only once a tool has run.
  scenario: secrets/streamed
  promised: false
- id: D7c
  signatures:
    - SECRET-BOUNDARY-001/leaked/field=llm_message.thinking_blocks.thinking,kind=secret
  releases: ==1.58.2
  reason: >-
    A provider's signed thinking is stored and published as it came, with any secret in it.
  scenario: secrets/signed-thinking
  promised: false
- id: D14
  signatures:
    - LEASE-FENCE-001/hidden/lease=unexpired,pid1=yes
  releases: ==1.58.2
  reason: >-
    A dead owner is recognised by its process id. As process 1 of a container it always looks alive, so its
    conversations give 404 until the lease expires.
  scenario: lease/dead-pid1
  promised: false
- id: D18
  signatures:
    - RESOURCE-CLEANUP-001/folder-left/after=disk
  also:
    - RESOURCE-CLEANUP-001/folder-left/after=create
  releases: ==1.58.2
  reason: >-
    A create that fails once it has begun to write does not remove the conversation's folder.
  scenario: cleanup/failed-create
  promised: false
- id: D21
  signatures:
    - PROVIDER-QUIRK-001/silently-wrong/dialect=openai-chat,quirk=finish-length
  also:
    - PROVIDER-QUIRK-001/silently-wrong/dialect=anthropic,quirk=finish-length
    - PROVIDER-QUIRK-001/silently-wrong/dialect=gemini,quirk=finish-length
    - PROVIDER-QUIRK-001/silently-wrong/dialect=openai-chat,quirk=content-filter
    - PROVIDER-QUIRK-001/silently-wrong/dialect=anthropic,quirk=content-filter
    - PROVIDER-QUIRK-001/silently-wrong/dialect=gemini,quirk=content-filter
  releases: ==1.58.2
  reason: >-
    An answer that the provider cut off, at its limit on tokens or by its filter, is stored as whole, except in the
    Responses API.
  scenario: providers/token-limit
  promised: false
- id: D22
  signatures:
    - PROVIDER-QUIRK-001/silently-wrong/dialect=openai-chat,quirk=cut-short
    - WS-STREAM-001/truncated-answer
  also:
    - PROVIDER-QUIRK-001/silently-wrong/dialect=anthropic,quirk=cut-short
    - PROVIDER-QUIRK-001/silently-wrong/dialect=gemini,quirk=cut-short
  releases: ==1.58.2
  reason: >-
    A stream that ends cleanly with no finish reason is taken for a whole answer, except in the Responses API.
  scenario: providers/cut-short
  promised: false
- id: D22b
  signatures:
    - MODEL-001/wrong-status/after=send,predicted=error,seen=finished,step=garbled-anthropic
    - RUN-SUCCEEDS-001/failure-called-finished/fault=garbage
    - WS-STREAM-001/abandoned-text-in-answer/fault=garbage
  releases: ==1.58.2
  reason: >-
    LiteLLM takes a chunk of an Anthropic stream that is no JSON for the start of a value, and drops it when the stream
    ends. The text before it is taken for a whole answer.
  scenario: providers/garbled-chunk
  promised: false
- id: D50
  signatures:
    - EFFECT-ONCE-001/repeated-by-model/after=kill,first=denied
  also:
    - EFFECT-ONCE-001/repeated-by-model/after=freeze,first=denied
  releases: ==1.58.2
  reason: >-
    Recovery from a crash tells the model that the tool did not complete, when nobody knows. A model that believes it
    calls again.
  scenario: portable/kill-in-command
  promised: false
- id: D51
  signatures:
    - INTERRUPT-STOP-001/tool-survives/via=mcp
  releases: ==1.58.2
  reason: >-
    Only the terminal can be interrupted. An MCP call is not cancelled, and has its effect after the run is said to be
    paused.
  scenario: interrupt/mcp-tool
  promised: false
- id: D52
  signatures:
    - INTERRUPT-STOP-001/effect-after-pause/status=paused
  releases: ==1.58.2
  reason: >-
    A pause is announced at once, and takes hold only between steps. The tool calls of the answer that the model is
    still writing are run.
  scenario: interrupt/pause-while-thinking
  promised: false
- id: D53
  signatures:
    - HOOK-001/denied-message-shown
  releases: ==1.58.2
  reason: >-
    A message that a hook denied only ends its own run. It stays in the history, and the model is shown it with the
    next.
  scenario: hooks/denied-message
  promised: false
- id: D54
  signatures:
    - HOOK-001/subagent-unguarded
  releases: ==1.58.2
  reason: >-
    A sub-agent has only the hooks of its own definition, so it may do what its parent's hooks deny.
  scenario: hooks/subagent
  promised: false
- id: D55
  signatures:
    - HOOK-001/finished-by-limit
  releases: ==1.58.2
  reason: >-
    A run that answers at its last allowed step is called finished, and the hook that could refuse that is not asked.
  scenario: hooks/endless-refusal
  promised: false
- id: D56
  signatures:
    - CONDENSE-001/message-lost/summary=empty
  releases: ==1.58.2
  reason: >-
    An empty summary is accepted, and the messages that it stands for are forgotten.
  scenario: condense/empty-summary
  promised: false
- id: D57
  signatures:
    - API-ANSWERS-001/waits-for-model/actor=summary
  releases: ==1.58.2
  reason: >-
    A step keeps the conversation's lock while the model writes a summary, so a message waits for that answer.
  scenario: condense/message-while-summarising
  promised: false
- id: D58
  signatures:
    - WEBHOOK-001/missed-at-load
  releases: ==1.58.2
  reason: >-
    The webhook is subscribed only once a conversation has been loaded, so it misses what recovery from a crash
    stores.
  scenario: webhooks/after-crash
  promised: false
- id: D59
  signatures:
    - ISOLATION-001/call-stalled/by=webhook,of=own
  releases: ==1.58.2
  reason: >-
    Closing a conversation waits for its webhook, so a receiver that does not answer keeps a delete from returning.
  scenario: webhooks/slow-from-the-start
  promised: false
- id: D60
  signatures:
    - WS-STREAM-001/legacy-attempts-joined
  releases: ==1.58.2
  reason: >-
    Deltas on the legacy socket name no attempt, so a client joins the text of an abandoned attempt to that of its
    retry.
  scenario: replay/legacy-retry
  promised: false
- id: D32d
  signatures:
    - RESOURCE-CLEANUP-001/shutdown-hangs/actor=subagent,waits_for=model
  releases: ==1.58.2
  reason: >-
    A shutdown pauses a run before it cancels it, and waits with no bound for the conversation's lock. The task tool
    holds that lock until its sub-agent has ended, so the server stays for as long as that one's model takes.
  scenario: subagents/stopped-while-thinking
  promised: false
- id: D42
  signatures:
    - ACTION-RESULT-001/empty-content/by=image
  releases: ==1.58.2
  reason: >-
    For a model that cannot see, an image is left out of its message. A message that was only an image stays in every
    later request with no content, which a real provider refuses.
  scenario: delivery/image-alone
  promised: false
- id: D61
  signatures:
    - WS-LEGACY-001/incomplete/clock=back,reconnected=yes
  releases: ==1.58.2
  reason: >-
    The legacy socket resumes by the wall clock's timestamps, so a client never gets the events that were stored while
    it was away and the clock had jumped back.
  scenario: replay/legacy-clock-back
  promised: false
- id: D62
  signatures:
    - MSG-DELIVERY-001/never-delivered/after=pause,status=finished
  releases: ==1.58.2
  reason: >-
    A pause that lands while a message is being stored takes away its run, even if there is nothing to pause. The
    message is acknowledged, nothing runs, and the status does not say paused.
  scenario: interrupt/pause-as-message-arrives
  promised: false
- id: D63
  signatures:
    - ACTION-RESULT-001/result-repeated/by=parts
  releases: ==1.58.2
  reason: >-
    In the Responses API, each part of a tool's result is sent as an output of its own, with the same call id. Some
    providers of that API refuse that.
  scenario: subagents/result-in-parts
  promised: false
