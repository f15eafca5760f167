"""Sources' files, fetched over HTTP. Nothing here touches a ledger or reads a match."""
