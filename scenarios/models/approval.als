/* An action waits for approval, and the server may crash at rest or under the tool.
   Recovery closes an open action only if the saved status is Running. As it is, that status is saved when the step
   ends. Repaired, it is saved before the tool starts. */

lone sig Repaired {}

enum Step { Start, Approve, Reject, Finish, CrashAtRest, CrashInTool, Stop }
enum Property { Twice, AfterRejection }
enum Status { Waiting, Running, Resting }
enum Result { Done, Rejected, Closed }

one sig Run { var step: one Step, var broken: set Property, var effects: one Int }

one sig Memory { var status: one Status }
one sig Disk { var saved: one Status, var result: lone Result }

pred nothingHappens { Run.effects' = Run.effects and Run.broken' = Run.broken }
pred closes[r: Result] { Disk.result' = r and Disk.saved' = Resting and Memory.status' = Resting and nothingHappens }
pred loads { Memory.status' = Disk.saved and Disk.saved' = Disk.saved and Disk.result' = Disk.result and nothingHappens }

// An approval runs whatever action has no result. The step ends when its effect has happened.
pred approve {
  Memory.status != Running and no Disk.result
  Memory.status' = Running and Disk.result' = Disk.result
  Disk.saved' = (some Repaired implies Running else Disk.saved)
  Run.effects' = Run.effects.plus[1]
  Run.broken' = Run.broken + (Run.effects > 0 implies Twice else none)
    + ((once Run.step = Reject) implies AfterRejection else none)
}

pred reject { Memory.status = Waiting and closes[Rejected] }
pred finish { Memory.status = Running and closes[Done] }
pred crashAtRest { Memory.status != Running and loads }
pred crashInTool { Memory.status = Running and (Disk.saved = Running implies closes[Closed] else loads) }
pred stop { Memory.status != Running and some Disk.result and loads }

fact {
  Run.step = Start and no Run.broken and Run.effects = 0
  Memory.status = Waiting and Disk.saved = Waiting and no Disk.result
  always {
    (Run.step' = Approve and approve) or (Run.step' = Reject and reject) or (Run.step' = Finish and finish)
    or (Run.step' = CrashAtRest and crashAtRest) or (Run.step' = CrashInTool and crashInTool)
    or (Run.step' = Stop and stop)
  }
  eventually always Run.step = Stop
}

pred ordinary { no Repaired and always no Run.broken }

check AtMostOnce { no Repaired implies always Twice not in Run.broken } for 10 steps
check NoEffectAfterRejection { no Repaired implies always AfterRejection not in Run.broken } for 10 steps
check RepairedIsSafe { some Repaired implies always no Run.broken } for 10 steps
run RepairedCanCrash { some Repaired and eventually Run.step = CrashInTool } for 10 steps
run ApprovedAfterACrash { ordinary and eventually (Run.step = CrashAtRest and eventually Run.step = Approve) } for 10 steps
run CrashAfterTheEnd { ordinary and eventually (Run.step = CrashAtRest and Disk.result = Done) } for 10 steps
run CrashAfterARejection { ordinary and eventually (Run.step = CrashAtRest and Disk.result = Rejected) } for 10 steps
