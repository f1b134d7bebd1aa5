"""Export and distill: choose the notes, put them in the form that was asked for, and write that."""
