"""What flows through a graph, and the state that outlives a run."""
