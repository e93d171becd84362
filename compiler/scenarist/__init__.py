"""A compiler, linter and engine for tabletop game scenarios written as text.

The command line is the public interface. The modules of this package are not.
"""
