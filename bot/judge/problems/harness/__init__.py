"""What runs inside the sandbox, beside one solution. It needs only Python 3.9 and its standard library.

The judge copies these files in. They are given inputs, never an expected value.
"""
