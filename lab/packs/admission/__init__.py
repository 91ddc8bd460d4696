"""A merge gate: bundles, their activation, admission of a candidate, and its attestation."""
