"""The parts of `build_word_table.py`."""
