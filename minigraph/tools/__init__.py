"""The public tools. Each joins an analysis to a view, and shows itself in a notebook."""
