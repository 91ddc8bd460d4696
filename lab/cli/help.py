"""The end of `faultlab --help`: the commands by job, and the exit codes."""

from collections.abc import Mapping

JOBS = {
    "start": ("init", "doctor", "list", "schema"),
    "play schedules": ("run", "providers", "compare", "serve"),
    "find bugs": ("sweep", "explore", "model", "relations"),
    "understand a failure": ("show", "report", "shrink", "bisect", "diff", "check", "import", "sql", "linearize"),
    "keep watch over a project": ("known", "campaign", "promote", "prune"),
    "guard a merge": ("bundle", "admit", "verify"),
    "test the lab and your adapter": ("conform", "controls", "track-record", "mutate"),
}
_EXIT_CODES = """exit codes:
  0  everything passed, or failed only by known defects
  1  a violation that is not known
  2  bad usage or input
  3  something was blocked"""


def epilog(abouts: Mapping[str, str]) -> str:
    groups = ("\n".join([f"{job}:", *(f"  {name:<14}{abouts[name]}" for name in names)]) for job, names in JOBS.items())
    return "\n\n".join([*groups, _EXIT_CODES])
