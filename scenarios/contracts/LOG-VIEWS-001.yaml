id: LOG-VIEWS-001
requirement: >-
  All ways of reading one history agree: every order, page size, filter and count, and a fork with its source. Any
  other search keeps to the order, the page size and the filters that it was asked for.
why: >-
  A client that pages from the end, or asks only for messages, must see the conversation that every other client
  sees.
promised: >-
  The parameters that the search and count routes document in agent_server/event_router.py, and the docstring of
  fork() in the SDK's local_conversation.py, by which it copies the whole log.
scope: {releases: "any", transports: [rest, disk]}
oracle: views
needs: [views]
harm: 2
guarantee: remembers
circumstances: [how]
codes:
  views-differ: {level: required, means: "A search lacks, repeats, reorders, changes or wrongly includes an event."}
  out-of-order:
    level: required
    guarantee: whole-streams
    means: "A search is not in the order that was asked for, or has the pieces of one output out of order."
  miscounted: {level: required, means: "A count is not the number of such events in the history."}
  page-too-long: {level: required, means: "A page holds more events than were asked for."}
  fork-differs: {level: required, when: [forked], means: "A fork lacks, reorders or changes an event of its source."}
scenario: replay/every-way
controls:
  - {name: newest-first-skips, scenario: replay/every-way, code: views-differ}
  - {name: count-ignores-filters, scenario: replay/every-way, code: miscounted}
  - {name: fork-blanks-results, scenario: replay/every-way, code: fork-differs}
owner: faultlab maintainers
