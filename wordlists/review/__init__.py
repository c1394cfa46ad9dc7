"""Reviewing words: queues, decisions, the desk, discussions, spreadsheets and readers' reports."""
