"""Export, verification and the ledger. The topics share one stack."""
