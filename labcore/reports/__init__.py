"""The lab report, the handouts and the answer key."""
