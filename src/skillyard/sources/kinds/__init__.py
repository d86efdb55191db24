"""One module for each kind of source. Each is named as in `addresses.Kind`."""
