"""Records, explores and explains runs. The results are plain data, which `pictures` draws."""
