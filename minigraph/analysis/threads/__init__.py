"""Taking part in what threads do: choosing their order, and seeing what orders them."""
