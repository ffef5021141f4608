"""Values at the limits of docs/limits.md and beyond, sent to services that have little memory."""
