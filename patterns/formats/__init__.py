"""Reading, writing and editing pattern files and profile files. No Django."""
