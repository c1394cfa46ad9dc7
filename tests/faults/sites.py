import json
import sys

from tests.installations import Installation, wait_until


class InstrumentedSite(Installation):
    """A site whose commands and workers run with the fault injector of tests/faults/injector.py."""

    def __init__(self, directory, **options):
        super().__init__(directory, CONTROL_DIRECTORY=str(directory), **options)

    def build_command(self, *arguments):
        return [sys.executable, "-m", "tests.faults.injector", *map(str, arguments)]

    def call_in_site(self, *calls):
        """Evaluate `calls`, expressions on site_operations.py, in the site, and return the results."""
        imports = "import json; from tests.faults.site_operations import *"
        return json.loads(self.run_python(f"{imports}; print(json.dumps([{', '.join(calls)}]))"))

    def configure_injector(self, statement=None, delay=0, action="kill"):
        for name in "trace", "triggered":
            (self.directory / name).unlink(missing_ok=True)
        (self.directory / "set").write_text(
            json.dumps({"statement": statement, "delay": delay, "action": action})
        )

    def wait_for_trigger(self):
        """Wait until the fault is triggered, and return the phase in which that happened."""
        file = self.directory / "triggered"
        return wait_until(lambda: file.exists() and file.read_text().split(), 300)[-1]

    def read_trace(self):
        return [json.loads(line) for line in (self.directory / "trace").read_text().splitlines()]
