/* The model's answer is streamed to one client on each socket. It gets two attempts, and the user may interrupt.
   As it is, a stream that ends with no finish reason passes for a whole answer, and deltas on the legacy socket name
   no attempt. Repaired, such a stream is a failed attempt, and both sockets name the attempt. */

lone sig Repaired {}

enum Step { Start, Ask, Say, Finish, Refuse, Break, CutOff, Interrupt, Stop }
enum Property { NeverRetired, RetiredTwice, Joined, LegacyJoined, AbandonedInAnswer, Truncated }
enum Phase { Due, Open, Over }
enum Attempt { First, Second }

one sig Run { var step: one Step, var broken: set Property }

one sig Server {
  var phase: one Phase,
  var attempt: one Attempt,
  var heard: set Attempt,   // those whose text it has received
  var answer: set Attempt   // those whose text is in the stored answer
}

// What the clients have. A session client holds one item for all attempts, from its first delta until it is retired.
enum Ending { Stored, Aborted }
one sig Clients { var session, legacy: set Attempt, var endings: set Ending }

pred stays { Server.attempt' = Server.attempt and Server.heard' = Server.heard }
pred showsNoMore { Clients.session' = Clients.session and Clients.legacy' = Clients.legacy }
pred nothingEnds { Server.answer' = Server.answer and Clients.endings' = Clients.endings }
pred moves[from, to: Phase] { Server.phase = from and Server.phase' = to and stays and showsNoMore }
pred hasSpoken { Server.attempt in Server.heard }
pred breaksNothing { Run.broken' = Run.broken }

pred stores {
  moves[Open, Over] and Server.answer' = Server.attempt and Clients.endings' = Clients.endings + Stored
}

// An abort is owed if any attempt has spoken, and not only if the last one has.
pred givesUp {
  moves[Open, Over] and Server.answer' = Server.answer
  Clients.endings' = Clients.endings + (some Server.heard implies Aborted else none)
}

pred fails {
  Server.attempt = Second implies givesUp else {
    Server.phase = Open and Server.phase' = Due and Server.attempt' = Second and Server.heard' = Server.heard
    showsNoMore and nothingEnds
  }
}

pred ask { moves[Due, Open] and nothingEnds and breaksNothing }

// A client that is told of a new attempt drops the text of the one before.
pred say {
  Server.phase = Open and Server.phase' = Open and not hasSpoken and nothingEnds
  Server.attempt' = Server.attempt and Server.heard' = Server.heard + Server.attempt
  Clients.session' = Server.attempt
  Clients.legacy' = Server.attempt + (some Repaired implies none else Clients.legacy)
  Run.broken' = Run.broken + (lone Clients.session' implies none else Joined)
    + (lone Clients.legacy' implies none else LegacyJoined)
}

pred finish { hasSpoken and stores and breaksNothing }
pred refuse { not hasSpoken and fails and breaksNothing }
pred break { hasSpoken and fails and breaksNothing }
pred cutOff { hasSpoken and (some Repaired implies break else stores and Run.broken' = Run.broken + Truncated) }
pred interrupt { givesUp and breaksNothing }

pred stop {
  moves[Over, Over] and nothingEnds
  Run.broken' = Run.broken + (some Clients.session and no Clients.endings implies NeverRetired else none)
    + (lone Clients.endings implies none else RetiredTwice)
    + (Server.answer in Server.attempt implies none else AbandonedInAnswer)
}

fact {
  Run.step = Start and no Run.broken and Server.phase = Due and Server.attempt = First
  no Server.heard + Server.answer + Clients.session + Clients.legacy and no Clients.endings
  always {
    (Run.step' = Ask and ask) or (Run.step' = Say and say) or (Run.step' = Finish and finish)
    or (Run.step' = Break and break) or (Run.step' = CutOff and cutOff) or (Run.step' = Interrupt and interrupt)
    or (Run.step' = Refuse and refuse) or (Run.step' = Stop and stop)
  }
  eventually always Run.step = Stop
}

pred ordinary { no Repaired and always no Run.broken }

check RetiredOnce { no Repaired implies always no (NeverRetired + RetiredTwice) & Run.broken } for 9 steps
check AttemptsApart { no Repaired implies always no (Joined + AbandonedInAnswer) & Run.broken } for 9 steps
check LegacyAttemptsApart { no Repaired implies always LegacyJoined not in Run.broken } for 9 steps
check AnswersAreWhole { no Repaired implies always Truncated not in Run.broken } for 9 steps
check RepairedIsSafe { some Repaired implies always no Run.broken } for 9 steps
run RepairedCanRetry { some Repaired and eventually (Run.step = CutOff and eventually Run.step = Finish) } for 9 steps
run Answered { ordinary and eventually Server.answer = First } for 9 steps
run AnsweredByTheRetry { ordinary and eventually Server.answer = Second } for 9 steps
run InterruptedMidway { ordinary and eventually (Run.step = Interrupt and hasSpoken) } for 9 steps
run RetryInterrupted { ordinary and eventually (Run.step = Interrupt and Server.heard = First and Server.attempt = Second) } for 9 steps
run RetryFailsUnheard { ordinary and eventually (Run.step = Refuse and Server.phase = Over and Server.heard = First) } for 9 steps
