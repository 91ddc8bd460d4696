id: STREAM-RESUME-001
requirement: >-
  A stream that is resumed with the id of its last frame gives the rest of the answer, and nothing twice.
why: >-
  A client that reconnects would show an answer with a hole in it, or a stutter.
oracle: resuming
needs: [last-id]
of_protocol: true
harm: 2
guarantee: whole-streams
circumstances: [after]
codes:
  duplicated: {level: required, means: "A piece of text came twice."}
  gap: {level: required, means: "The pieces of an answer do not add up to it."}
scenario: aegra/resume-stream
controls:
  - {name: skip-on-resume, scenario: aegra/resume-stream, code: gap, adapters: [aegra]}
  - {name: stutter-on-resume, scenario: aegra/resume-stream, code: duplicated, adapters: [aegra]}
owner: faultlab maintainers
