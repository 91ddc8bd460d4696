"""What changes between two targets, in all that the outside sees of them. It needs no contract."""
