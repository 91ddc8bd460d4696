id: RUN-PROGRESS-001
requirement: With stuck detection on, an exact loop is stopped. A run that only nearly repeats itself is an advisory.
why: A run that goes round in circles spends money, and may repeat an effect, until its limit on iterations.
promised: >-
  sdk/conversation/stuck_detector.py, which stops four equal actions with equal results, and three messages of the
  model with none of the user's between. Nothing is promised of near-repeats, or when it is off.
scope: {releases: "any", transports: [disk]}
oracle: progress
needs: [history]
from_log: true
guarantee: ends
circumstances: []
codes:
  exact-loop:
    level: required
    when: [loop-detection]
    means: "One turn, an action with its result or a message, came seven times in a row, with stuck detection on."
  stagnant: {level: advisory, means: "Turn after turn had almost nothing new in it, and the run went on."}
scenario: progress/exact-loop
controls:
  - {name: never-stuck, scenario: progress/exact-loop, code: exact-loop}
owner: faultlab maintainers
