"""The tree's own settings, in a module light enough for the window to build sliders from."""

from annotator_gui.taggers.settings import Setting, Value

TREE_SETTINGS = (
    Setting(
        "neighbours",
        "Neighbours K",
        "How many of the likeliest training images the tree is built from.",
        int,
        2,
        300,
    ),
    Setting("rank", "SVD rank", "How many directions of meaning are kept.", int, 1, 50),
    Setting(
        "linkage",
        "Linkage",
        "How far apart two groups are. The paper's single linkage peels off one image at a time.",
        str,
        choices=("single", "average", "complete", "ward"),
    ),
    Setting(
        "entropy",
        "Entropy threshold",
        "The descent stops at a node whose tag entropy is below this. 'auto' is a fixed share "
        "of the whole neighbourhood's entropy.",
        float,
        0,
        5,
        choices=("auto",),
    ),
    Setting(
        "C",
        "SVM cost C",
        "The price of an image inside the margin. Low values give a wide, forgiving margin.",
        float,
        0.01,
        100,
        logarithmic=True,
    ),
    Setting(
        "kernel_width",
        "SVM kernel width",
        "The kernel's reach, in units of the distance between a typical pair of neighbours.",
        float,
        0.1,
        10,
        logarithmic=True,
    ),
    Setting(
        "balance",
        "Unequal children",
        "Sample the much larger child down, as the paper does, or keep it all and weight it less.",
        str,
        choices=("sample", "weight"),
    ),
    Setting(
        "descent",
        "Descent",
        "Hard takes one branch, by the SVM's sign. Logistic follows both, by a sigmoid of its "
        "margin.",
        str,
        choices=("hard", "logistic"),
    ),
    Setting(
        "steepness",
        "Sigmoid steepness",
        "Multiplies the margin in logistic descent. High values approach hard descent.",
        float,
        0.25,
        32,
        logarithmic=True,
    ),
    Setting(
        "looks",
        "Weight of looks",
        "The power of P(I|J) in the final vote. Below 1, since the SVMs have judged looks already.",
        float,
        0,
        1,
    ),
)

# The paper leaves K, the rank and the entropy threshold open; these are cross-validated.
PAPER: dict[str, Value] = {
    "rank": 2,
    "entropy": 2.5,
    "linkage": "single",
    "balance": "sample",
    "descent": "hard",
    "looks": 1.0,
}
