"""The table of English word vectors that ships with the program. `scripts/dev/build_word_table.py` makes it."""
