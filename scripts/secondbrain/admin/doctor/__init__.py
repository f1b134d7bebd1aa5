"""The doctor. It writes nothing, and its report names no note, so that it can be pasted anywhere."""
