/* A run prepares its agent, asks the model and runs a tool, while the user queues a message, pauses or interrupts.
   As it is, the run's task catches its cancel only once the agent is prepared. A pause is only a status, which the task
   reads between steps, and overwrites as it begins and when it gets an answer. Repaired, the task catches its cancel
   from the start, and looks for a pause before each of those writes and before a tool. */

lone sig Repaired {}

enum Step { Start, Begin, BeginSlowly, Prepared, Ask, Answer, Call, ToolEnds, Ends, Message, Pause, Interrupt, Stop }
enum Property { InterruptFails, AsksInterrupted, ActsInterrupted, AsksPaused, ActsPaused }
enum Phase { Away, Preparing, Due, Thinking, InTool, Ending }
enum Status { Idle, Running, Paused, Finished }

one sig Run { var step: one Step, var broken: set Property, var effects: one Int }

one sig Task { var phase: one Phase, var status: one Status }
var lone sig Unread in Task {}  // a message has come since the model was last asked
one sig User { var paused, interrupted: lone Phase }  // where this run was when the user did so

pred moves[from, to: Phase, s: Status] { Task.phase = from and Task.phase' = to and Task.status' = s }
pred userWaits { User.paused' = User.paused and User.interrupted' = User.interrupted }
pred nothingHappens { Run.effects' = Run.effects and Run.broken' = Run.broken }
pred isQuiet { userWaits and nothingHappens and Unread' = Unread }
pred yields { some Repaired and Task.status = Paused }

pred begins { no User.paused' + User.interrupted' and nothingHappens and Unread' = Unread }
pred begin { Task.status in Idle + Paused and moves[Away, Due, Running] and begins }
pred beginSlowly { Task.status = Idle and moves[Away, Preparing, Idle] and begins }
pred prepared { isQuiet and (yields implies moves[Preparing, Ending, Paused] else moves[Preparing, Due, Running]) }

// A pause may take until the end of a step with a tool. It has failed if the model is asked even after that.
pred ask {
  moves[Due, Thinking, Task.status] and no Unread' and userWaits and Run.effects' = Run.effects
  Run.broken' = Run.broken + (some User.interrupted implies AsksInterrupted else none)
    + (User.paused = Thinking and Run.step = ToolEnds implies AsksPaused else none)
}

pred answer {
  isQuiet
  yields implies moves[Thinking, Ending, Paused]
  else some Unread implies moves[Thinking, Due, Running]
  else moves[Thinking, Ending, Finished]
}

pred call { isQuiet and moves[Thinking, yields implies Ending else InTool, Task.status] }

pred toolEnds {
  moves[InTool, Task.status = Paused implies Ending else Due, Task.status] and userWaits and Unread' = Unread
  Run.effects' = Run.effects.plus[1]
  Run.broken' = Run.broken + (some User.paused implies ActsPaused else none)
    + (some User.interrupted implies ActsInterrupted else none)
}

pred ends { moves[Ending, Away, Task.status] and isQuiet }

// A message and a pause need the conversation's lock, which a step gives up only while the model thinks.
pred message { no User.paused and moves[Thinking, Thinking, Task.status] and some Unread' and userWaits and nothingHappens }

pred pause {
  Task.phase in Preparing + Thinking and no User.paused and moves[Task.phase, Task.phase, Paused]
  User.paused' = Task.phase and User.interrupted' = User.interrupted and nothingHappens and Unread' = Unread
}

// The interrupt waits for the task, and so gets a cancel that the task has not caught.
pred interrupt {
  Task.phase in Preparing + Thinking + InTool and Unread' = Unread and Run.effects' = Run.effects
  User.interrupted' = Task.phase and User.paused' = User.paused
  Task.phase = Preparing and no Repaired
    implies moves[Preparing, Away, Task.status] and Run.broken' = Run.broken + InterruptFails
    else moves[Task.phase, Ending, Paused] and Run.broken' = Run.broken
}

pred stop { Task.status != Running and moves[Away, Away, Task.status] and isQuiet }

fact {
  Run.step = Start and no Run.broken and Run.effects = 0
  Task.phase = Away and Task.status = Idle and no Unread and no User.paused + User.interrupted
  always {
    (Run.step' = Begin and begin) or (Run.step' = BeginSlowly and beginSlowly) or (Run.step' = Prepared and prepared)
    or (Run.step' = Ask and ask) or (Run.step' = Answer and answer) or (Run.step' = Call and call)
    or (Run.step' = ToolEnds and toolEnds) or (Run.step' = Ends and ends) or (Run.step' = Message and message)
    or (Run.step' = Pause and pause) or (Run.step' = Interrupt and interrupt) or (Run.step' = Stop and stop)
  }
  eventually always Run.step = Stop
}

pred ordinary { no Repaired and always no Run.broken }
pred finishes { eventually always Task.status = Finished }
pred interruptedIn[p: Phase] { eventually User.interrupted = p }

check InterruptIsAnswered { no Repaired implies always InterruptFails not in Run.broken } for 14 steps
check InterruptEndsTheRun { no Repaired implies always no (AsksInterrupted + ActsInterrupted) & Run.broken } for 14 steps
check NoEffectAfterAPause { no Repaired implies always ActsPaused not in Run.broken } for 14 steps
check EarlyPauseHolds { no Repaired implies always (User.paused = Preparing implies ActsPaused not in Run.broken) } for 14 steps
check PauseEndsTheRun { no Repaired implies always AsksPaused not in Run.broken } for 14 steps
check RepairedIsSafe { some Repaired implies always no Run.broken } for 14 steps
run RepairedCanResume { some Repaired and interruptedIn[Preparing] and finishes and eventually Run.effects = 1 } for 14 steps
run Undisturbed { ordinary and finishes and eventually (Run.step = Prepared and eventually Run.effects = 1) } for 14 steps
run MessageIsRead { ordinary and finishes and eventually Run.step = Message } for 14 steps
run ResumedAfterThinking { ordinary and finishes and interruptedIn[Thinking] } for 14 steps
run ResumedAfterATool { ordinary and finishes and interruptedIn[InTool] } for 14 steps
run PausedThenInterrupted { ordinary and eventually (some User.paused and some User.interrupted) } for 14 steps
