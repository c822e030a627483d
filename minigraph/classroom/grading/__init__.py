"""`minigraph grade`: from a download of notebooks to marks and feedback.

`command` runs these steps in order:

1. `layouts` finds the students in the download, with `platforms` to read the file names.
2. `matching` finds each of them in the `roster`, if there is one.
3. `whole_class` gives each notebook to a `notebook_runner`, whose `kernel` runs in a `confinement`.
4. `gradebook` and `reports` write the `marks`.

A "platform" is a learning platform, such as Canvas or Moodle. The "download" is the zip or folder
with all students' work. The "roster" is the class list.
"""
