"""One passphrase-encrypted file with a whole home in it."""
