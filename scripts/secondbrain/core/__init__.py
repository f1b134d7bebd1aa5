"""The values, errors, settings and OS helpers that everything else uses."""
