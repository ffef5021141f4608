"""The gateway, as curl sees it. The topics share one stack."""
