"""How YUV stands for RGB: OpenVX's colour spaces and ranges."""

from dataclasses import dataclass

# The shares of red and of blue in luma.
SPACES = {"BT709": (0.2126, 0.0722), "BT601_525": (0.299, 0.114), "BT601_625": (0.299, 0.114)}
# The luma of black, and the spans of luma and of chroma, where that of RGB is 256.
RANGES = {"full": (0, 256, 256), "restricted": (16, 219, 224)}
# As the conformance suite has them.
_DIGITS = 4

Weights = dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class Encoding:
    space: str
    range: str

    @property
    def black(self) -> int:
        return RANGES[self.range][0]

    @property
    def shares(self) -> tuple[float, float, float]:
        red, blue = SPACES[self.space]
        return red, 1 - red - blue, blue

    @property
    def gains(self) -> tuple[float, float, float]:
        """Y above black is the first times luma. U and V above 128 are the others times blue and red less luma."""
        (red, _, blue), (_, luma, chroma) = self.shares, RANGES[self.range]
        return luma / 256, chroma / 256 / (2 - 2 * blue), chroma / 256 / (2 - 2 * red)

    @property
    def from_rgb(self) -> Weights:
        """The weights of R, G and B."""
        (red, green, blue), (y, u, v) = self.shares, self.gains
        return _rounded(
            Y=(y * red, y * green, y * blue),
            U=(-u * red, -u * green, u * (1 - blue)),
            V=(v * (1 - red), -v * green, -v * blue),
        )

    @property
    def to_rgb(self) -> Weights:
        """The weights of Y above black, and of U and V above 128."""
        (red, green, blue), (y, u, v) = self.shares, self.gains
        return _rounded(R=(1 / y, 0, 1 / v), G=(1 / y, -blue / green / u, -red / green / v), B=(1 / y, 1 / u, 0))


def _rounded(**rows: tuple[float, ...]) -> Weights:
    return {name: tuple(round(weight, _DIGITS) for weight in row) for name, row in rows.items()}


DEFAULT = Encoding("BT709", "full")
