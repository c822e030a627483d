"""`minigraph site`: the course as static files. All code for running in a browser is here."""
