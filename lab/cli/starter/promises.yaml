# The contracts that your agent promises, and where. `faultlab list` shows them all.
# One that is not listed gives only advisories, which fail a run under --strict.
EFFECT-ONCE-001: {promised: "TODO: the page that says that a command is not run twice"}
