id: ANSWER-TEXT-001
requirement: >-
  Where each turn is one call, its answer has each piece of the model's last words once and in order, keeps a failed
  attempt apart from the next, and does not pass off words that were cut off as finished.
why: >-
  The answer is all that the user sees, and a damaged one looks like any other.
scope: {releases: "any", transports: [rest, provider]}
oracle: answer-text
needs: [answers]
of_protocol: true
guarantee: whole-streams
circumstances: []
codes:
  gap: {level: required, when: [in-pieces], means: "A piece of the model's words is missing, or out of place."}
  repeat: {level: required, when: [in-pieces], means: "A piece of the model's words came twice."}
  attempts-joined:
    level: required
    when: [provider-failure]
    needs: [in-pieces]
    means: "The words of a failed attempt run on into those of the next."
  cut-off-called-finished:
    level: required
    guarantee: true-status
    when: [cut-off]
    means: "The model's words were cut off, and the answer does not say so."
scenario: portable/long-answer
owner: faultlab maintainers
