"""The parts of the references benchmark."""
