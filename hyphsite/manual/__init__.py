"""The manual at /docs/, rendered from the Markdown files of the repository."""
