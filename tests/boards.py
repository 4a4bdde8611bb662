"""Small boards that many tests start from."""

import hebbench


def network(rule="OjaSynapse", outputs=1, source="Cloud", source_settings=None, **settings):
    """data > input > synapse > output, with the synapse under the key `synapse`."""
    board = hebbench.Breadboard()
    board.add("data", source, **(source_settings or {}))
    board.add("input", "Axon")
    board.add("synapse", rule, **settings)
    board.add("output", "Axon", size=outputs)
    board.connect("data -> input -> synapse -> output")
    return board
