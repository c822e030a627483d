"""Turns runs into view models, and view models into pictures."""
