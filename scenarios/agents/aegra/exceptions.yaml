- id: A1
  signatures: [LOG-DURABLE-001/acknowledged-lost/after=nothing]
  also: [MSG-DELIVERY-001/skipped/after=nothing]
  releases: "==0.11.0"
  reason: >-
    multitask_strategy is stored and never read. Two runs of one thread both succeed, and the one that ends last
    overwrites the other's messages.
  scenario: aegra/second-send-reject
- id: A2
  signatures: [MSG-DELIVERY-001/doubled/after=kill]
  also: [MSG-DELIVERY-001/doubled/after=stop]
  releases: "==0.11.0"
  reason: >-
    A recovered run is given its input again. If another run has written to the thread since, that input is added a
    second time.
  scenario: aegra/crash-after-second-send
