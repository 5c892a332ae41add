"""Keys, and the encryption that uses them."""
