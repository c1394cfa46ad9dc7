"""Projects, their lists, members and credits, and the helpers that all their views share."""
