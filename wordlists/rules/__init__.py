"""Rules: searching and replacing breaks."""
