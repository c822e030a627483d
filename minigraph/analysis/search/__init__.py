"""Trying every schedule of one run, without trying two that must end alike."""
