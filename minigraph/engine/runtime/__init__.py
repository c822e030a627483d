"""Running a graph: pruning, the executor, schedules and the Session."""
