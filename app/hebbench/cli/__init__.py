"""The command line. Exit 0: done. 1: a run diverged or a claim failed. 2: bad input."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

from .arguments import UsageError, parse_arguments
from .console import BAD_INPUT, CLOSED_PIPE, FAILED, INTERRUPTED, tell


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows code page has no η
    try:
        options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
        # Only the command that is asked for is loaded: most need the engine, which takes a while.
        module, function = options.command.split(".")
        status: int = getattr(importlib.import_module(f".{module}", __name__), function)(options)
        print(end="", flush=True)  # a closed pipe shows here, and not as Python exits
    except UsageError as error:
        tell(error)
        return BAD_INPUT
    except MemoryError:
        tell("there is not enough memory for this. Try a smaller board or less data.")
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        tell(str(stop) or "stopped.")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except OSError as error:
        tell(f"{error.filename or 'the output cannot be written'}: {error.strerror or error}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BAD_INPUT
    except Exception as error:
        from hebbench_components.core import BoardError, Diverged

        if not isinstance(error, BoardError | Diverged):
            raise
        tell(error)
        return FAILED if isinstance(error, Diverged) else BAD_INPUT
    return status
