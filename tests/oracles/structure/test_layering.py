"""From source files, through the witness, to a verdict."""

import tempfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.agents.registry import adapter
from lab.history.records import Entry, RulesStated
from lab.packs.structure.oracles.layering import judge
from lab.translate import translate
from tests.support import codes, write_files
from witnesses.records import SourceRead
from witnesses.source.reading import read_layers

LAYERS = {"ns.sdk": (), "ns.tools": ("ns.sdk",)}
BASE = {
    "ns/sdk/__init__.py": "raise SystemExit('it was imported')",
    "ns/sdk/names.py": "TOOLS = 'ns.tools'",
    "ns/tools/__init__.py": "from ns.tools.shell import Shell, Shell as Terminal",
    "ns/tools/shell.py": "import ns.sdk\nclass Shell: ...\nShell()",
}


def judged(folder, files, layers=LAYERS, owners=None):
    owners = owners or {}
    read = read_layers([write_files(folder, BASE | files)], "ns", beside=True, classes=list(owners))
    rules = [*(("layer", *each) for each in layers.items()), *(("owner", *each) for each in owners.items())]
    records = RulesStated(tuple(rules)), msgspec.convert(read | {"type": "source_read"}, SourceRead)
    return judge(translate([Entry(n, 0.0, each) for n, each in enumerate(records, 1)], adapter()))


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("import ns.tools", "plain"),
        ("from ns import tools", "plain"),
        ("from ns.tools import *", "plain"),
        ("from ns.tools.shell import Shell", "plain"),
        ("if TYPE_CHECKING:\n  import ns.tools", "plain"),
        ("class A:\n  def f(self):\n    try: import ns.tools.absent\n    except ImportError: pass", "plain"),
        ("import ns.tools.shell as s", "aliased"),
        ("from ns import tools as t", "aliased"),
        ("from ... import tools", "relative"),
        ("from ...tools.shell import Shell", "relative"),
        ("import ns as n\nn.tools.Shell", "attribute"),
        ("import importlib\nimportlib.import_module('ns.tools')", "dynamic"),
        ("from importlib import import_module as load\nload(name='ns.' + 'tools')", "dynamic"),
        ("import importlib\nload = importlib.import_module\nload('.tools', 'ns')", "dynamic"),
        ("import importlib\nimportlib.import_module('...tools', package=__package__)", "dynamic"),
        ("import importlib\ngetattr(importlib, 'import_module')('ns.tools')", "dynamic"),
        ("import importlib\nfor n in ('sdk', 'tools'): importlib.import_module(f'ns.{n}')", "dynamic"),
        ("import importlib\nfrom ..names import TOOLS\nimportlib.import_module(TOOLS)", "dynamic"),
        ("__import__('ns.tools')", "dynamic"),
        ("__import__('ns', fromlist=['tools'])", "dynamic"),
        ("import pkgutil\npkgutil.resolve_name('ns.tools:Shell')", "dynamic"),
        ("import sys\nsys.modules['ns.tools']", "dynamic"),
        ("exec('import ns.tools')", "plain"),
    ],
)
def test_every_form_of_import_is_seen_even_in_a_folder_with_no_init(tmp_path, text, form):
    [violation] = judged(tmp_path, {"ns/sdk/utils/bad.py": text}).violations
    assert (violation.code, violation.circumstances) == (
        "forbidden-import",
        {"module": "ns.sdk.utils.bad", "to": "ns.tools"},
    )
    assert "ns/sdk/utils/bad.py:" in violation.message and f", {form})" in violation.message


@pytest.mark.parametrize(
    "text",
    [
        "'import ns.tools'  # import ns.tools\nprint('ns.tools')",
        "from . import names\nfrom .names import TOOLS as tools",
        "import importlib\ndef a(): name = 'ns.tools'\ndef b(name): importlib.import_module(name)",
        "import importlib.util\nimportlib.util.find_spec('ns.tools')",
        "def f(ns): return ns.tools",
    ],
)
def test_a_mention_is_no_import(tmp_path, text):
    assert (
        codes(judged(tmp_path, {"ns/sdk/fine.py": text, "tests/test_a.py": "import ns.tools", "conftest.py": ""})) == []
    )


def test_an_indirect_import_names_its_whole_chain(tmp_path):
    files = {
        "ns/sdk/a.py": "import ns.common.text",
        "ns/common/text.py": "",
        "ns/common/__init__.py": "import ns.tools",
    }
    layers = {"ns.sdk": ("ns.common",), "ns.common": ("ns.sdk", "ns.tools"), "ns.tools": ("ns.sdk", "ns.common")}
    [violation] = judged(tmp_path, files, layers).violations
    assert "ns.sdk.a imports ns.common.text (ns/sdk/a.py:1, plain), and ns.common imports ns.tools" in violation.message


@pytest.mark.parametrize(
    ("files", "package"),
    [
        ({"ns/extra/a.py": ""}, "ns.extra"),
        ({"ns/loose.py": ""}, "ns.loose"),
        ({"ns/__init__.py": ""}, "ns"),
        ({"ns/tools/a.py": "import helpers", "helpers/__init__.py": ""}, "helpers"),
    ],
)
def test_a_new_package_must_be_classified(tmp_path, files, package):
    assert {"package": package} in [each.circumstances for each in judged(tmp_path, files).violations]


@pytest.mark.parametrize(
    "text",
    [
        "from ns.tools import Shell\nShell()",
        "from ns.tools import Terminal as T\nT()",
        "from . import shell\nmake = shell.Shell\ndef f(): make()",
        "from .shell import *\nclass Mine(Shell): ...\nMine()",
        "import functools, ns.tools\nfunctools.partial(ns.tools.Shell)",
    ],
)
def test_a_class_is_constructed_only_by_its_owners(tmp_path, text):
    files = {"ns/tools/other.py": text, "ns/tools/typed.py": "from .shell import Shell\nisinstance(1, Shell)"}
    [violation] = judged(tmp_path, files, owners={"Shell": ("ns.tools.shell",)}).violations
    assert violation.circumstances == {"module": "ns.tools.other", "of": "Shell"}
    assert codes(judged(tmp_path, files, owners={"Shell": ("ns.tools",)})) == []


@pytest.mark.parametrize(
    ("files", "owners", "reason"),
    [
        ({"ns/sdk/a.py": "def ("}, {}, "ns/sdk/a.py cannot be read"),
        ({"ns/sdk/a.cpython-312.so": ""}, {}, "it is compiled"),
        ({}, {"Renamed": ()}, "does not define"),
    ],
)
def test_what_cannot_be_read_never_passes(tmp_path, files, owners, reason):
    assert reason in judged(tmp_path, files, owners=owners).blocked[0]


PACKAGES = ["ns.a", "ns.b", "ns.c"]
MODULES = [f"{package}.m{n}" for package in PACKAGES for n in range(2)]


@settings(max_examples=40)
@given(
    st.sets(st.tuples(st.sampled_from(MODULES), st.sampled_from(MODULES)), max_size=6),
    st.fixed_dictionaries({each: st.sets(st.sampled_from(PACKAGES)).map(tuple) for each in PACKAGES}),
)
def test_a_pair_is_flagged_exactly_when_one_reaches_the_other_and_may_not(edges, layers):
    reach = set(edges)
    for _ in MODULES:
        reach |= {(a, d) for a, b in reach for c, d in edges if b == c}
    expected = {(a[:4], b[:4]) for a, b in reach if b[:4] not in (a[:4], *layers[a[:4]])}
    files = {f"{m.replace('.', '/')}.py": "".join(f"import {b}\n" for a, b in edges if a == m) for m in MODULES}
    with tempfile.TemporaryDirectory() as folder:
        found = judged(Path(folder), files, LAYERS | layers).violations
    assert {(each.circumstances["module"][:4], each.circumstances["to"]) for each in found} == expected
