"""Models: the protocol, the one HTTP adapter, and the engine that gets many questions answered cheaply."""
