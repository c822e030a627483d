"""The predictions and exercises of each notebook, a module for each. Spoilers: solutions too."""
