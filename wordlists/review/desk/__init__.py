"""The desk: its JSON endpoints, its cards and their evidence, groups and policies."""
