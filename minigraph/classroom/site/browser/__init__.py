"""What the site gives its kernel, in place of what a browser lacks."""
