"""The model behind ``SequenceRegressor``: its candidates, the choice among them, and forecasts."""
