"""The plain data that presenters build and views draw. It refers to no graph and no session.

outline    a graph
trace      a recording's steps, and the memory panel
rewrites   a graph before and after the optimizer
results    an exploration's results, and an explanation's causes
choices    a student's answers to a prediction
grades     a class's grades
words      counts and numbers as text
"""
