from lab.history.tracebacks import last_traceback
from lab.report.markdown import block, escaped, table


def test_text_stays_text():
    assert (
        escaped("<b>[a](http://x) *y*\n@me \x1b[2J snake_case")
        == r"\<b\>\[a\](http\://x) \*y\* \@me \\x1b\[2J snake_case"
    )
    assert block("```\nx").startswith("````\n")
    assert table(["a"], [["b|c"]]).splitlines()[2] == r"| b\|c |"


def test_the_last_traceback_ends_at_its_exception():
    log = "Traceback (most recent call last):\nKeyError: 1\nINFO\n"
    log += "  Traceback (most recent call last):\n  f()\n  OSError: full\nINFO"
    assert last_traceback(log) == "Traceback (most recent call last):\nf()\nOSError: full"
    assert last_traceback("INFO") is None
