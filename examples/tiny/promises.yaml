# What this agent promises, and where. It is held to the other contracts too, but breaking those is not called a defect.
EFFECT-ONCE-001: {promised: "README.md, promise 1"}
EFFECT-ACCOUNTED-001: {promised: "README.md, promise 1"}
ACTION-RESULT-001: {promised: "README.md, promise 1"}
MSG-DELIVERY-001: {promised: "README.md, promise 2"}
LOG-DURABLE-001: {promised: "README.md, promise 2"}
LOG-LINEAR-001: {promised: "README.md, promise 2"}
WS-REPLAY-001: {promised: "README.md, promise 3"}
INTERRUPT-STOP-001: {promised: "README.md, promise 4"}
EFFECT-CONSENT-001: {promised: "README.md, promise 5"}
API-ANSWERS-001: {promised: "README.md, promise 6"}
RUN-ENDS-001: {promised: "README.md, promise 6"}
RUN-SUCCEEDS-001: {promised: "README.md, promise 6"}
