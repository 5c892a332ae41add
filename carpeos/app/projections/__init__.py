"""What is derived from the log and cached: the ledger, the catalog and the search index."""
