"""Branches, loops, and the ops that check, print or call Python."""
