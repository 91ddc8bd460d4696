/* A session socket hands over from the replay of the log to live events, while messages arrive.
   As it is, only the buffer is checked against what was replayed. Repaired, every later event is too. */

lone sig Repaired {}

enum Step { Start, Store, Publish, Subscribe, Snapshot, Mark, GoLive, Stop }
enum Property { Duplicate, Gap }
enum Phase { Away, Subscribed, Snapshotted, Marked, Live }

one sig Run { var step: one Step, var broken: set Property }

sig Message {}
var sig Stored in Message {}
var lone sig Unpublished in Message {}  // its writer holds the conversation's lock
var sig Buffered, Replayed, Sent in Message {}
one sig Socket { var phase: one Phase }

pred logUnchanged { Stored' = Stored and Unpublished' = Unpublished }
pred nothingSent { Sent' = Sent and Run.broken' = Run.broken }
pred moves[from, to: Phase] { Socket.phase = from and Socket.phase' = to and logUnchanged }

pred sends[messages: set Message] {
  Sent' = Sent + messages
  Run.broken' = Run.broken + (some messages & Sent implies Duplicate else none)
}

pred store {
  no Unpublished
  some m: Message - Stored | Stored' = Stored + m and Unpublished' = m
  Socket.phase' = Socket.phase and Buffered' = Buffered and Replayed' = Replayed and nothingSent
}

pred publish {
  some Unpublished and no Unpublished' and Stored' = Stored
  Socket.phase' = Socket.phase and Replayed' = Replayed
  Buffered' = Buffered + (Socket.phase in Away + Live implies none else Unpublished)
  Socket.phase = Live implies sends[Unpublished - (some Repaired implies Replayed else none)] else nothingSent
}

pred subscribe { moves[Away, Subscribed] and Buffered' = Buffered and Replayed' = Replayed and nothingSent }

// The snapshot of the conversation's state needs its lock.
pred snapshot {
  no Unpublished
  moves[Subscribed, Snapshotted] and Buffered' = Buffered and Replayed' = Replayed and nothingSent
}

pred mark { moves[Snapshotted, Marked] and Buffered' = Buffered and Replayed' = Stored and nothingSent }

pred goLive { moves[Marked, Live] and no Buffered' and Replayed' = Replayed and sends[Replayed + Buffered] }

pred stop {
  no Unpublished and moves[Live, Live]
  Buffered' = Buffered and Replayed' = Replayed and Sent' = Sent
  Run.broken' = Run.broken + (some Stored - Sent implies Gap else none)
}

fact {
  Run.step = Start and no Run.broken and Socket.phase = Away and no Stored + Unpublished + Buffered + Replayed + Sent
  always {
    (Run.step' = Store and store) or (Run.step' = Publish and publish) or (Run.step' = Subscribe and subscribe)
    or (Run.step' = Snapshot and snapshot) or (Run.step' = Mark and mark) or (Run.step' = GoLive and goLive)
    or (Run.step' = Stop and stop)
  }
  eventually always Run.step = Stop
}

pred ordinary { no Repaired and always no Run.broken }

check NoDuplicate { no Repaired implies always Duplicate not in Run.broken } for 2 but 10 steps
check NoGap { no Repaired implies always Gap not in Run.broken } for 2 but 10 steps
check RepairedIsSafe { some Repaired implies always no Run.broken } for 2 but 10 steps
run RepairedCanRace { some Repaired and eventually (Socket.phase = Live and some Unpublished & Replayed) } for 2 but 10 steps
run BufferedAndReplayed { ordinary and eventually some Buffered & Replayed } for 2 but 10 steps
run BufferedAfterTheMark { ordinary and eventually (Socket.phase = Marked and some Buffered - Replayed) } for 2 but 10 steps
run SubscribedUnderTheLock { ordinary and eventually (Run.step = Subscribe and some Unpublished) } for 2 but 10 steps
