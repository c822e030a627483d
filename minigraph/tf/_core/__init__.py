"""The basics that the rest of `tf` uses: building ops, graphs, dtypes and control edges."""
