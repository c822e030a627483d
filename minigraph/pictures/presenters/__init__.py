"""From graphs and recordings to the plain data that `views` draws."""
