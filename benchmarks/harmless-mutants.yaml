# Mutants of 1.58.2 that no user could notice, by id. The reasons are model-labelled.
9c43ae74: The view is built from the events, and does not read the list of activated skills.
b2e29566: The list that it fills is only written to the log.
e3bfe921: The base class's hook does nothing that the executor depends on.
a78a77c1: The two calls set callbacks on different objects, before any run.
285a87a3: A closed writer drops what it is sent, so the order of the two clean-ups cannot be seen.
