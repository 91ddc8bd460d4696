"""The command line: from words to a handler, and from errors to exit codes."""

import gc
import importlib
import os
import signal
import sys

from lab.cli.keys import without_keys
from lab.cli.parser import make_parser
from lab.errors import Blocked, InputError, unknown
from lab.report.text import inert

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # by default, it would go through all that is imported again and again


def dispatch(argv: list[str]) -> int:
    try:
        return _run(without_keys(argv))
    except (InputError, Blocked) as error:
        code = 2 if isinstance(error, InputError) else 3
        print(f"faultlab: {inert(str(error))}", file=sys.stderr)
        if "--json" in argv:
            from lab.cli.output import print_json

            print_json(verdict="blocked", exit_code=code, error=str(error), runs=[], blocked=[str(error)])
        return code
    except KeyboardInterrupt:
        print("faultlab: interrupted", file=sys.stderr)
        return 3
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE


def _run(argv: list[str]) -> int:
    parser, names = make_parser()
    if argv and not argv[0].startswith("-") and argv[0] not in names:
        raise InputError(unknown("command", argv[0], names))
    options = parser.parse_args(argv)
    if options.version:
        from importlib.metadata import version

        print(f"faultlab {version('faultlab')}")
        return 0
    if "handler" not in options:
        parser.print_help(sys.stderr)
        return 2
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from lab import plugins
    from lab.cli import settings
    from lab.cli.destinations import check_destinations
    from lab.hosts.scratch import sweep_abandoned

    sweep_abandoned()
    settings.fill_in(options, settings.read_settings() if options.reads_settings else {})
    check_destinations(options)
    module, _, function = options.handler.partition(":")
    handler = getattr(importlib.import_module(f"{__package__}.{module}"), function)
    chosen = plugins.chosen(options.adapter, options.contracts or ()) if options.reads_settings else plugins.Plugins()
    with plugins.using(chosen):
        try:
            if options.reads_settings:
                from lab.cli.options import load_plugins

                load_plugins(options)
            code: int = handler(options)
        except (InputError, Blocked, BrokenPipeError):
            raise
        except Exception as error:
            if blamed := plugins.blame(error):
                raise Blocked(blamed) from None
            raise
    sys.stdout.flush()
    return code
