"""The differences between two targets, side by side."""

from rich import box
from rich.console import Console
from rich.table import Table

from lab.report.terminal import STYLES, near, text
from lab.report.text import around_the_change, counted
from lab.verdicts.differences import Compared, Difference

_MOST_DIFFERENCES, _MOST_CHANGES, _SHOWN_CHARS = 20, 3, 240


def print_differences(out: Console, compared: Compared, *, strict: bool, verbose: bool, is_whole: bool) -> None:
    """Print each difference that fails the command. `is_whole` says that all was compared."""
    shown = [each for each in compared.differences if verbose or strict or not each.known]
    most = len(shown) if verbose else _MOST_DIFFERENCES
    for difference in shown[:most]:
        _print_one(out, difference, compared.against or "", verbose=verbose)
    if shown[most:]:
        out.print(text((f"and {counted(len(shown) - most, 'more difference')}, which --verbose shows", "dim")))
    for place in compared.left_out if verbose else ():
        out.print(text(("left out", "dim"), f": what varied between runs of one target in {place}"))
    found = counted(len(compared.differences), "difference") if compared.differences else "no difference"
    known = sum(each.known for each in compared.differences)
    said = f"Against {compared.against}: {found}{'' if is_whole else ' in what could be compared'}"
    more = [f"{known} known"] if known else []
    more += [f"left out what varies by itself, at {counted(len(compared.left_out), 'place')}"] * bool(compared.left_out)
    out.print(text((said, "bold"), "".join(f"; {each}" for each in more)))
    if known < len(compared.differences):
        out.print(text("To accept them: ", ("faultlab known", "cyan")))


def _print_one(out: Console, difference: Difference, against: str, *, verbose: bool) -> None:
    changes = sorted(difference.changes, key=lambda each: bool(each.exception))
    first, *others = dict.fromkeys(name for change in changes for name in change.scenarios)
    word = ("differs (known)", STYLES["known"]) if difference.known else ("differs", STYLES["fail"])
    where = f"  in {first}" + (f" and {len(others)} more" if others else "")
    out.print(text(word, "  ", (difference.title, "bold"), (where, "dim")))
    table = Table(box=box.MINIMAL, expand=True, show_lines=True, show_edge=False)
    for heading in (f"on {against}", "now"):
        table.add_column(text(heading), ratio=1, overflow="fold")
    shown = changes if verbose else changes[:_MOST_CHANGES]
    for change in shown:
        sides = around_the_change(change.before, change.after, _SHOWN_CHARS)
        table.add_row(*(text(side or ("nothing", "dim")) for side in sides))
    out.print(table, soft_wrap=False)
    if more := len(changes) - len(shown):
        out.print(text((f"  and {counted(more, 'more such change')}", "dim")))
    if verbose:
        out.print(text("  Runs: ", (" and ".join(map(near, changes[0].runs)), "cyan")))
