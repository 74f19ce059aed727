"""Training: recipes, the loop, objectives and export."""
