"""`minigraph site`: the course as static files. All that is special to a browser is in here."""
