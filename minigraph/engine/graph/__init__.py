"""What a program is: a graph of operations, joined by tensors."""
