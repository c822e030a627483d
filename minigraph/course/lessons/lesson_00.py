"""A five-minute tour."""

from minigraph import tf
from minigraph.course.authoring import Lesson

lesson = Lesson("00-start-here")


@lesson.prediction(
    "Which three numbers are served?",
    choices={
        "[1, 2, 3]": "That is what the program seems to say, and it would be true if the queue "
        "kept a copy of each number.",
        "[0, 1, 2]": "That would be true if `ticket` were the count before adding. It is the count "
        "after, but there is a bigger surprise.",
        "[3, 3, 3]": "That is surprising, but true. Run the next cells to see why.",
    },
    right="[3, 3, 3]",
)
def three_tickets() -> list[int]:
    counter, queue = tf.Variable(0), tf.FIFOQueue(3, tf.int32)
    join, serve = queue.enqueue(tf.assign_add(counter, 1)), queue.dequeue()
    with tf.Session() as session:
        session.run(counter.initializer)
        for _ in range(3):
            session.run(join)
        return [int(session.run(serve)) for _ in range(3)]
