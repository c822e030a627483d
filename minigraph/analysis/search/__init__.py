"""Tries the schedules of one run, and skips those that cannot give a new result.

A schedule is an order in which the run's ops fire (execute). Start at `search.py`.
"""
