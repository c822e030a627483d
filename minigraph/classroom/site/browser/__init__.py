"""Code for the site's kernel, which replaces features that a browser lacks."""
