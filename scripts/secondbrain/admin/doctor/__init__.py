"""The checks of `brain doctor`. They write nothing and name no note, so the report can be pasted anywhere."""
