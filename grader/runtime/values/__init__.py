"""Values as plain data: how they are converted, compared and shown.

Built-in values are handled by `plain`, `compare` and `show`. Every other kind of value is a
subclass of `PlainObject`, which registers itself when its module is imported here.
"""

from . import arrays, classes, dates, fields, rules, tables  # noqa: F401
