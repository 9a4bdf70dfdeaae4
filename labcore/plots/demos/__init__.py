"""What a demo draws. `labcore.demos` adds the widgets."""
