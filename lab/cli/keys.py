"""A key that was typed in the place of its variable's name."""

import os

_OPTION = "--key-env"
_HIDDEN = "<not shown: --key-env takes the name of a variable that is set, and never the key>"


def without_keys(argv: list[str]) -> list[str]:
    """Hide a `--key-env` value that names no variable, before anything can quote it. A key may look like a name."""
    words = list(argv)
    for place, word in enumerate(argv):
        option, joined, value = word.partition("=")
        if option == _OPTION and joined and value not in os.environ:
            words[place] = f"{_OPTION}={_HIDDEN}"
        elif place and argv[place - 1] == _OPTION and word not in os.environ and not word.startswith("--"):
            words[place] = _HIDDEN
    return words
