"""What to show, as plain arrays and strings. Nothing here paints."""
