"""The classifiers of the engine, as scikit-learn estimators."""
