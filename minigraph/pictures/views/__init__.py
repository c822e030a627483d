"""Plain data in, pictures out. Nothing here knows the engine."""
