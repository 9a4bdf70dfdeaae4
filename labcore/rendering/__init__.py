"""Markdown, formulas and images to HTML, PDF and DOCX."""
