"""The neural networks, their inputs and their stored weights."""
