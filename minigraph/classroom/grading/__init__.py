"""`minigraph grade`: a download of notebooks in; grades and feedback out."""
