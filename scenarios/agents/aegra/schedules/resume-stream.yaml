format: 1
about: A stream is cut at its second piece of text, and resumed with Last-Event-ID.
exercises: [STREAM-RESUME-001]
conversations:
  main:
    replies:
      - {hold: thinking, text: ["One, ", "two, ", "three, ", "four."]}
steps:
  - send: Count
  - reach: thinking
  - connect: ui
  - release: thinking
  - reach: cut
  - settle
  - connect: ui
  - settle
when:
  - {at: "frame/ui/delta#2", do: [{cut: ui}], hold: cut}
