"""The JSON API. Each route calls the same function as the corresponding page.

The names and docstrings of routes and schemas are public: they appear in the OpenAPI document.
"""
