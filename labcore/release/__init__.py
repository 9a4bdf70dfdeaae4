"""`labcore release`: the student edition of a course."""
