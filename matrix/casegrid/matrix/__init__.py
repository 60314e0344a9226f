"""From a taxonomy to cells, givens and ground truth. Nothing here uses a network, a clock or a model."""
