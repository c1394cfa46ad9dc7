from tests.patterns.lab.conftest import maintainer, project

__all__ = ["maintainer", "project"]
