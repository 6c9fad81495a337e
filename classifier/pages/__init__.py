"""Page classification and clustering. Predicting needs NumPy alone; only training imports scikit-learn."""
