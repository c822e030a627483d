"""What each op type means. Each is declared once, as an OpType."""
