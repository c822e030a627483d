"""The causes of a bug that `explain` can name.

Each module looks for one kind of cause, in a graph or in the replay of a recording.
"""
