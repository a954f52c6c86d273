"""From a pilot table to a study plan and a saved model."""
