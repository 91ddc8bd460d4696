format: 1
about: What is stored for a title after a delete must not bring the conversation's folder back.
exercises: [RESOURCE-CLEANUP-001]
conversations:
  main:
    with: {autotitle: true}
    replies:
      - {for: title, text: A title}
when:
  # A thread is about to store the statistics of the request for the title.
  - {at: code/EventService._emit_event_from_thread.<locals>.locked_on_event/enter, hold: storing}
  - {at: code/EventService._emit_event_from_thread.<locals>.locked_on_event/exit, hold: stored}
steps:
  - queue: Name this
  - reach: storing
  - delete
  - release: stored
  - release: storing
  - reach: stored
