"""One parser for each layout. Each consumes its list of rows, so that a corpus is held once."""
