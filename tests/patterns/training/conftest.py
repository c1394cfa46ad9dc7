from tests.patterns.lab.conftest import maintainer

__all__ = ["maintainer"]
