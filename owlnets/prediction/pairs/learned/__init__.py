"""The `auto` predictor: boosted trees over many scores, trained on edges that it hides from itself."""
