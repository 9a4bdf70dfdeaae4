"""The files that the instructor and the students read."""
