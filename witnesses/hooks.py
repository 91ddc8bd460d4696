"""The two callables that every witness is handed."""

from collections.abc import Awaitable, Callable

from msgspec import Struct

Record = Callable[[Struct], int]
AtPoint = Callable[..., Awaitable[object]]
"""`at(names, conversation=..., barrier=...)` announces a point and returns when the witness may go on."""
