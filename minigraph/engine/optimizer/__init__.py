"""A model of Grappler, the graph optimizer that a default TensorFlow Session runs first."""
