"""The command line. Exit 0: done. 1: a run diverged or a claim failed. 2: bad input."""

import io
import os
import sys
from collections.abc import Sequence

from hebbench_components.core import BoardError, Diverged

from .arguments import parse_arguments
from .console import BAD_INPUT, CLOSED_PIPE, FAILED, INTERRUPTED, tell


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows code page has no η
    try:
        options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
        status: int = options.command(options)
        print(end="", flush=True)  # a closed pipe shows here, and not as Python exits
    except BoardError as error:
        tell(error)
        return BAD_INPUT
    except Diverged as error:
        tell(error)
        return FAILED
    except MemoryError:
        tell("there is not enough memory for this. Try a smaller board or less data.")
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        tell(str(stop) or "stopped.")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    return status
