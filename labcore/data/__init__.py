"""Data sources: the table reader, the bundled data sets and the numbered variants."""
