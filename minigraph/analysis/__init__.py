"""Watching, exploring and explaining: runs in, plain data out."""
