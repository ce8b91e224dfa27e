"""Trains the neural frame generator.

`world`, `particles` and `hud` invent clips; `studio` writes them as sequences, and has the library's own shaders turn
those into `lessons`. `cues` and `mixing` are the twins of the shaders around the network.
"""
