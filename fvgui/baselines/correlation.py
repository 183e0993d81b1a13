"""Cross-correlates one image with many, over a small range of shifts."""

import numpy as np

from fvgui.domain.image import Array


class Correlator:
    """Cross-correlates images of `shape` through their spectra, so a shift wraps round the edges.

    `reach` is the furthest shift, down and along. Only those within it are transformed back. At these sizes,
    two matrix products do that several times quicker than an inverse FFT.
    """

    def __init__(self, shape: tuple[int, int], reach: tuple[int, int]) -> None:
        self.shape, (rows, columns) = shape, shape
        self.downs, self.alongs = (np.arange(-furthest, furthest + 1) for furthest in reach)
        self._down = np.exp(2j * np.pi / rows * np.outer(self.downs, range(rows))).astype(np.complex64)
        frequencies = np.arange(columns // 2 + 1)
        # A real image's spectrum keeps one of each two mirrored frequencies.
        counts = np.where((frequencies == 0) | (2 * frequencies == columns), 1, 2) / (rows * columns)
        waves = counts * np.exp(-2j * np.pi / columns * np.outer(self.alongs, frequencies))
        self._along = waves.astype(np.complex64).view(np.float32).T

    def spectrum(self, image: Array) -> Array:
        """Pads an image, or a stack of them, to `shape`, and returns its real 2-D FFT."""
        return np.fft.rfft2(image.astype(np.float32), self.shape)

    def sums(self, references: Array, probe: Array) -> Array:
        """Correlates spectra: the sum of reference[y, x] · probe[y + down, x + along] at each shift.

        Either may be a stack. The result is … × `downs` × `alongs`.
        """
        return (self._down @ (references.conj() * probe)).view(np.float32) @ self._along
