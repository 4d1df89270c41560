"""Small widgets that each teach one idea."""
