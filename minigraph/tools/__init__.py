"""The `mg.` tools, the `%%minigraph` magic and `minigraph run`.

Each tool joins a result of `analysis` to a view from `pictures`, and returns an object that
displays itself. The course's own tools, such as `mg.check` and `mg.predict`, are in `course`.
"""
