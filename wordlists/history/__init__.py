"""The activity pages, and undoing change sets."""
