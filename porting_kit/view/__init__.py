"""A report, as Python objects, as HTML and on a terminal."""
