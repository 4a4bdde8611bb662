"""`hebbench examples`."""

import argparse

from hebbench_breadboards import examples

from .console import DONE, say, say_json


def list_examples(options: argparse.Namespace) -> int:
    lessons = examples()
    if options.json:
        say_json([{"id": id, "title": title, "path": str(path)} for id, title, path in lessons])
    else:
        width = max((len(lesson.id) for lesson in lessons), default=0)
        for lesson in lessons:
            say(f"{lesson.id:<{width}}  {lesson.title}")
    return DONE
