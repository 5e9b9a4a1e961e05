"""The cases, in one file for each subject."""
