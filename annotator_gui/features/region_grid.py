"""The shape of the region features, apart from their extraction so that the window may know it."""

REGIONS = 24
WAVELENGTHS = (3, 6, 12)  # of the Gabor filters, in pixels
ORIENTATIONS = 4
COLOUR_MOMENTS = 18  # the means of R, G, B, L, a, b; then their deviations; then their skews
PER_REGION = COLOUR_MOMENTS + len(WAVELENGTHS) * ORIENTATIONS


def grid_of(width: int, height: int) -> tuple[int, int]:
    """Rows and columns. The grid turns with the picture, so that cells stay nearly square."""
    return (4, 6) if width >= height else (6, 4)
