"""The review items: which words wait in which queue. This package does not know what selects them."""
