"""Files in, identified submissions out. `reader.read_submissions` runs the stages in order."""
