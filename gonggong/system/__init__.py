"""What every app shares: ids, transactions, errors, wording and parameters."""
