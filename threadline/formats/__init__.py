"""Other tools' formats, to and from the model."""
