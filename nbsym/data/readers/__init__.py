"""From a file or a frame to a `Dataset`. Text files and worksheets go by way of a `CellGrid`."""
