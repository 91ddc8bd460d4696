/* An action waits for approval on server A, which is frozen until its lease has lapsed. Server B takes over.
   As it is, only a write to the log checks the lease. Repaired, so do running an action and deleting. */

lone sig Repaired {}

enum Step { Start, Freeze, TakeOver, Thaw, ApproveOnA, ApproveOnB, RejectOnB, DeleteOnA, Stop }
enum Property { Twice, AfterRejection, DeposedEffect, DeposedDelete }
enum Server { A, B }
enum Action { Pending, Done, Rejected }

one sig Run { var step: one Step, var broken: set Property, var effects: one Int }

one sig Disk { var owner: one Server, var action: lone Action }  // no action once it is deleted
var sig Frozen in Server {}
var sig Offers in Server {}  // those that have the action in memory as pending

pred diskUnchanged { Disk.owner' = Disk.owner and Disk.action' = Disk.action }
pred nothingHappens { Run.effects' = Run.effects and Run.broken' = Run.broken }
pred isUp[s: Server] { s not in Frozen and Frozen' = Frozen and some Disk.action and Disk.owner' = Disk.owner }
pred isFenced[s: Server] { some Repaired and Disk.owner != s }

pred freeze { Disk.owner = A and no Frozen and Frozen' = A and Offers' = Offers and diskUnchanged and nothingHappens }
pred thaw { Disk.owner = B and Frozen = A and no Frozen' and Offers' = Offers and diskUnchanged and nothingHappens }

pred takeOver {
  Disk.owner = A and Frozen = A and some Disk.action
  Disk.owner' = B and Disk.action' = Disk.action and Frozen' = Frozen and nothingHappens
  Offers' = Offers + (Disk.action = Pending implies B else none)
}

pred approve[s: Server] {
  isUp[s] and s in Offers and Offers' = Offers - s
  Disk.action' = (Disk.owner = s implies Done else Disk.action)
  isFenced[s] implies nothingHappens else {
    Run.effects' = Run.effects.plus[1]
    Run.broken' = Run.broken + (Run.effects > 0 implies Twice else none)
      + (Disk.action = Rejected implies AfterRejection else none)
      + (Disk.owner != s implies DeposedEffect else none)
  }
}

pred reject { isUp[B] and B in Offers and Offers' = Offers - B and Disk.action' = Rejected and nothingHappens }

pred delete {
  isUp[A] and Disk.owner = B and Offers' = Offers - A and Run.effects' = Run.effects
  isFenced[A] implies diskUnchanged and nothingHappens else no Disk.action' and Run.broken' = Run.broken + DeposedDelete
}

pred stop { no Frozen + Frozen' and Offers' = Offers and diskUnchanged and nothingHappens }

fact {
  Run.step = Start and no Run.broken and Run.effects = 0
  Disk.owner = A and Disk.action = Pending and no Frozen and Offers = A
  always {
    (Run.step' = Freeze and freeze) or (Run.step' = TakeOver and takeOver) or (Run.step' = Thaw and thaw)
    or (Run.step' = ApproveOnA and approve[A]) or (Run.step' = ApproveOnB and approve[B])
    or (Run.step' = RejectOnB and reject) or (Run.step' = DeleteOnA and delete) or (Run.step' = Stop and stop)
  }
  eventually always Run.step = Stop
}

pred ordinary { no Repaired and (always no Run.broken) and eventually Run.step = TakeOver }

check NoDeposedEffect { no Repaired implies always DeposedEffect not in Run.broken } for 9 steps
check NoEffectAfterRejection { no Repaired implies always AfterRejection not in Run.broken } for 9 steps
check AtMostOnce { no Repaired implies always Twice not in Run.broken } for 9 steps
check NoDeposedDelete { no Repaired implies always DeposedDelete not in Run.broken } for 9 steps
check RepairedIsSafe { some Repaired implies always no Run.broken } for 9 steps
run RepairedCanRace { some Repaired and eventually (Run.step = ApproveOnA and Disk.owner = B) } for 9 steps
run DoneBeforeTheTakeover { ordinary and eventually Run.step = ApproveOnA } for 9 steps
run ApprovedByTheNewOwner { ordinary and eventually Run.step = ApproveOnB } for 9 steps
run RejectedByTheNewOwner { ordinary and eventually Run.step = RejectOnB } for 9 steps
