"""The two-level tagger's settings, and the values that make it the paper's."""

from annotator_gui.taggers.settings import Setting, Value

SETTINGS = (
    Setting(
        "visual_clusters",
        "Visual clusters",
        "Groups of images that look alike. 'auto' takes the elbow of the squared error.",
        int,
        1,
        50,
        choices=("auto",),
    ),
    Setting(
        "semantic_clusters",
        "Semantic clusters",
        "Groups of images with similar tags, inside each visual cluster.",
        int,
        1,
        20,
        choices=("auto",),
    ),
    Setting(
        "k",
        "Neighbours",
        "How many of the nearest images vote. 'auto' grows with the dataset, up to 60.",
        int,
        1,
        200,
        choices=("auto",),
    ),
    Setting(
        "sharpness",
        "Sharpness of weights",
        "Each neighbour's weight is raised to this power: 1 in the paper, 0 for equal votes.",
        float,
        0,
        8,
    ),
    Setting(
        "search_share",
        "Share searched",
        "Search the nearest clusters until they hold this share of the images. "
        "0 searches one cluster, as in the paper; 1 searches everything.",
        float,
        0,
        1,
    ),
    Setting(
        "fusion",
        "Fusion",
        "'votes' clusters and searches by each descriptor and adds up the votes, as in the "
        "paper; 'distances' adds up the descriptors' distances and searches once.",
        str,
        choices=("distances", "votes"),
    ),
    Setting(
        "weigh_descriptors",
        "Weigh descriptors",
        "Give more say to the descriptors whose look-alikes share tags.",
        bool,
    ),
    Setting(
        "components",
        "Principal components",
        "Measure distances on this many half-whitened components; 'all' keeps the dimensions.",
        int,
        2,
        2000,
        logarithmic=True,
        choices=("all",),
    ),
    Setting(
        "discount_hubs",
        "Discount hubs",
        "Influence back the bland images that are near to everything.",
        bool,
    ),
    Setting(
        "use_selection",
        "Use the genetic selection",
        "Use only the dimensions that genetic selection kept, once it has been run.",
        bool,
    ),
    Setting(
        "cutoff",
        "Variable-length cut-off",
        "An annotation of variable length takes the tags with this share of the best score.",
        float,
        0,
        1,
    ),
)

PAPER: dict[str, Value] = {
    "visual_clusters": 5,
    "semantic_clusters": 3,
    "k": 10,
    "sharpness": 1.0,
    "search_share": 0.0,
    "fusion": "votes",
    "weigh_descriptors": False,
    "components": "all",
    "discount_hubs": False,
}
