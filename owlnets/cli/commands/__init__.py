"""One module for each command, named after it, with the click object as `command`.

Heavy imports stay inside.
"""
