"""Programs for developers, which the Makefile runs. They are not installed."""
