"""The machinery behind the labs' checks: guided stages, and one open problem for each lab."""
