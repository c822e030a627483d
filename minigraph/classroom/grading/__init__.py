"""`minigraph grade`: from a download of notebooks to marks and feedback.

`command` runs these steps in order:

1. `layouts` finds the students in the download, by the names that `platforms` can read.
2. `matching` finds each of them in the `roster`, if there is one.
3. `whole_class` gives each notebook to a `notebook_runner`, whose `kernel` is under `confinement`.
4. `gradebook` and `reports` write the `marks`.
"""
