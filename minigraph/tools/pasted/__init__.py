"""Running TensorFlow 1 code unchanged: the `%%minigraph` magic and `minigraph run`."""
