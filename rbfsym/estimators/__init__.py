"""The engine behind scikit-learn's interface."""
