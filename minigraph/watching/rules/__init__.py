"""The rules that look for mistakes. Each one reports a finding only on strong evidence."""
