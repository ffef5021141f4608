"""The web console in Chromium, against the whole product. The topics share one stack."""
