"""Reading and writing the exception lists of other programs.

Only the writers import numpy and Arrow, which most commands on files do not need.
"""
