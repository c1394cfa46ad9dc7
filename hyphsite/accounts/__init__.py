"""Sign-in, one-time links and API tokens."""
