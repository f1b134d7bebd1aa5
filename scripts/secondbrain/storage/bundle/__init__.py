"""Read the files of a Bundle as notes, decrypt them, and decide which may leave the device."""
