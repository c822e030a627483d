"""The plain data that `analysis` makes and `views` draws: names, numbers and text, nothing live."""
