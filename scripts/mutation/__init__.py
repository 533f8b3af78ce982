"""Mutation testing for `idemsim verify`.

A mutant is a correct Lua handler with one small change, such as a dropped call. If `verify` finds
nothing new in a mutant, then either the change is harmless or the search has a gap.

Run this package's tests with `python3 -m unittest discover -s scripts`.
"""


class MutationError(Exception):
    """A problem that the user must fix before the measurement can run."""
