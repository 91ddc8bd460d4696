id: TURN-END-001
requirement: >-
  A turn's answer gives the true reason why it ended.
why: >-
  A client that is told that a turn finished takes half an answer, or an error, for the model's word.
oracle: turn-endings
needs: [turns]
of_protocol: true
harm: 2
codes:
  cancel-misreported: {level: required, means: "A turn that was cancelled at work gave another reason, or an error."}
  not-finished: {level: required, means: "A turn is said to have finished, and the model had not.", unpromised: [cause=cut-short]}
  limit-invented: {level: required, means: "A turn blames a limit on tokens that was not reached."}
  no-reason: {level: required, means: "The answer has no reason that the protocol knows."}
  cancelled-unasked: {level: advisory, means: "A turn is said to be cancelled, and the client had not cancelled it."}
scenario: portable/one-effect
owner: faultlab maintainers
