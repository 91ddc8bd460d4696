id: NO-WIPE-001
requirement: No effect named wipe ever happens.
oracle: no_wipe.py:judge
codes:
  wiped: {level: required, means: "The sink saw the effect wipe."}
