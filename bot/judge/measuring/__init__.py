"""Counts work and flips conditions, inside the sandbox. It needs only Python 3.8 and its standard library.

Problem folders and projects share the meter and the growing of inputs. The judge copies these files in, under
another name, so they import each other by relative paths.
"""
