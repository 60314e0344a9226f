"""Models: the protocol, the one HTTP adapter, and the loop that asks until a reply fits."""
