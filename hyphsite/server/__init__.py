"""The web server, child processes, database maintenance, backups and the health check."""
