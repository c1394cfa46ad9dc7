from typing import Any

from hyphsite.management.base import DatabaseCommand
from hyphsite.progress import open_progress_bar
from patterns.loop.examples import build_examples


class Command(DatabaseCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        with open_progress_bar() as draw_progress:
            build_examples(lambda name: draw_progress(f"Building the {name}…", None))
