"""Shadows jsonschema's optional checker of IRIs, whose import takes two seconds per process."""

raise ImportError("rfc3987_syntax is disabled in the tests")
