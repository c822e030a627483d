"""For the instructor: editions, homework, the site and grading."""
