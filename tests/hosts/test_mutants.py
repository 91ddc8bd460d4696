"""The mutants of a file, and the functions in it."""

import ast
import asyncio
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.hosts.scripts.functions_main import describe
from lab.hosts.scripts.mutants_main import mutants

SOURCE = """
class Queue:
    @staticmethod
    async def drain(self, done, limit=1 + 1):
        logger.info("draining é", extra={"big": limit > 5})
        with self.lock:
            done.append("é locked" if self.lock.locked() else "free")
            done.append("second")
        await self.flush(done)
        if len(done) < limit:
            done.append(len(done) - 1)
        done.append("end")
"""
STATEMENTS = st.recursive(
    st.sampled_from(["f(a)", "await g('é')", "self.x = a + 1", "b = a < 2 <= c", "return (a\n - 1)", "f(); g()"]),
    lambda inner: st.builds(
        lambda head, body: head + "".join(f"\n    {line}" for each in body for line in each.split("\n")),
        st.sampled_from(
            ["if a:", "while not a:", "with self._lock, b as c:", "async with lock:", "async def inner():"]
        ),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=8,
)


def applied(source, mutant):
    edit = mutant["edit"]
    return source[: edit["start"]] + edit["text"].encode() + source[edit["end"] :]


def outcome(source):
    class Parts:
        lock = threading.Lock()

        async def flush(self, done):
            done.append("flushed")

        def info(self, *_, **__):
            pass

    scope, done = {"logger": Parts()}, []
    exec(source, scope)
    asyncio.run(scope["Queue"].drain(Parts(), done, 3))
    return done


def test_each_kind_does_what_its_name_says():
    source = SOURCE.encode()
    found = {(each["kind"], each["line"]): outcome(applied(source, each)) for each in mutants("q.py", source)}
    assert outcome(source) == ["é locked", "second", "flushed", "end"]
    assert found["dropped-call", 9] == ["é locked", "second", 1, "end"]
    assert found["no-await", 9] == ["é locked", "second", 1, "end", "flushed"]
    assert found["no-lock", 6][0] == "free"
    assert found["swapped", 7][:2] == ["second", "é locked"]
    assert found["flipped-condition", 10][3] == found["off-by-one", 10][3] == 2
    assert min(line for _, line in found) == 6  # neither the default nor the logging


@given(st.lists(STATEMENTS, min_size=1, max_size=4))
def test_every_mutant_compiles_differs_and_has_an_id_of_its_own(statements):
    source = ("async def work(self):" + "".join(f"\n  {e}" for each in statements for e in each.split("\n"))).encode()
    found = list(mutants("w.py", source))
    assert len({each["id"] for each in found}) == len(found)
    for each in found:
        compile(applied(source, each), "w.py", "exec")
        assert ast.dump(ast.parse(applied(source, each))) != ast.dump(ast.parse(source))


@pytest.mark.parametrize("saved", ["\ufeff" + SOURCE, SOURCE.replace("\n", "\r\n"), "# A comment\n\n" + SOURCE])
def test_a_mutant_and_a_function_keep_their_identity_however_the_file_is_saved(saved):
    def identities(source):
        changed = {each["id"]: ast.dump(ast.parse(applied(source, each))) for each in mutants("q.py", source)}
        return changed, [(each["name"], each["digest"]) for each in describe("q.py", source)]

    assert identities(saved.encode()) == identities(SOURCE.encode())


def test_functions_are_named_and_placed_as_python_does():
    source = b"class A:\n  @property\n  def b(self):\n    if self:\n      def c(): pass\n"
    assert [(each["name"], each["line"]) for each in describe("a.py", source)] == [("A.b", 2), ("A.b.<locals>.c", 5)]
