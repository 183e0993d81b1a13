"""Cross-correlation over a small range of shifts, and the Fourier matrices that make it quick."""

import numpy as np

from fvgui.domain.arrays import Bytes, Floats, Integers, Mask, Spectrum


class Correlator:
    """Cross-correlates images of `shape` through their spectra, so a shift wraps round the edges.

    `reach` is the furthest shift, down and along. Only those within it are transformed back. At these sizes,
    two matrix products do that several times quicker than an inverse FFT.
    """

    def __init__(self, shape: tuple[int, int], reach: tuple[int, int]) -> None:
        self.shape, (rows, columns) = shape, shape
        self.downs, self.alongs = (np.arange(-furthest, furthest + 1) for furthest in reach)
        self._down = fourier(-self.downs, np.arange(rows), rows) / np.float32(rows)
        self._along = real_inverse(self.alongs, columns).T

    def spectrum(self, image: Floats | Bytes | Mask) -> Spectrum:
        """Pads an image, or a stack of them, to `shape`, and returns its real 2-D FFT."""
        return np.fft.rfft2(image.astype(np.float32), self.shape)

    def sums(self, references: Spectrum, probe: Spectrum) -> Floats:
        """Correlates spectra: the sum of reference[y, x] · probe[y + down, x + along] at each shift.

        Either may be a stack. The result is … × `downs` × `alongs`.
        """
        return (self._down @ (references.conj() * probe)).view(np.float32) @ self._along


def fourier(frequencies: Integers, places: Integers, period: int) -> Spectrum:
    """Frequencies × places: a Fourier transform as a matrix. At these sizes that is quicker than the FFT."""
    return np.exp(-2j * np.pi / period * np.outer(frequencies, places)).astype(np.complex64)


def real_inverse(shifts: Integers, period: int) -> Floats:
    """Shifts × each frequency's real and imaginary part: the way back from a real signal's half spectrum."""
    frequencies = np.arange(period // 2 + 1)
    has_twin = (frequencies > 0) & (2 * frequencies < period)
    scale = ((1 + has_twin) / period).astype(np.float32)
    return (fourier(shifts, frequencies, period) * scale).view(np.float32)
