"""Detection of code and written answers that resemble another student's or the solutions."""
