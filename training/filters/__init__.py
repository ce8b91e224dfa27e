"""The fixed filters of the temporal upscaler: the twin of `crates/framelift-core/src/upscale/temporal/*.wgsl`.

The unit of work is a quad of 2x2 display pixels with the 3x3 samples around it. Each quad is mirrored so that its
centre sample lies right of and below its centre, which spares the network from learning everything four times.

Tensors are [batch, channel, ..., quad row, quad column]. An axis of 9 holds the samples, and one of 4 the pixels.
Light x is blended as its tone, x / (1 + x), and stored and compared as its code, sqrt(x) / (1 + sqrt(x)).
"""
