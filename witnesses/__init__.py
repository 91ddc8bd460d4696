"""What watches the server from outside."""
