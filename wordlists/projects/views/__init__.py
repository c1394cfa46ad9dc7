"""The pages of projects, lists and members."""
