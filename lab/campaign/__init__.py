"""Many runs from a roster that is fixed beforehand: played here or on a cluster, resumed, and triaged over time."""
