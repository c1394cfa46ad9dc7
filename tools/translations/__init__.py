"""Maintains the message catalogues with Babel, so that no gettext program is needed."""
