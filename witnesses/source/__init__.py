"""The source witness: what a program imports, constructs and serves, read from its text and never run.

The target's syntax may be newer than the lab's, so this package runs under the target's Python, without its
packages, and uses only the standard library.
"""
