"""Getting an assistant onto a board and keeping it there: pack, install, diagnose, update."""
