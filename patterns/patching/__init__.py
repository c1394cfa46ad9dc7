"""Making a pattern set hyphenate given words as listed. No Django.

    exceptions.add_exceptions       adds exceptions to a TeX set
    patch.patch_file                adds lines to a base file
    two_levels.patch_two_levels     adds whole-word patterns to a generated libhyphen set

Each returns a `PatchResult`, as does the engine's `make_lossless`.
"""
