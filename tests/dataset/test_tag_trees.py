from annotator_gui.dataset.labels import Labels
from annotator_gui.dataset.vocabulary import Vocabulary

NAMES = ["Places", "France", "Places|France|Paris", "USA", "Places|USA|Paris", "a|Paris"]
TREE = Vocabulary.of(NAMES, [-1, 0, 1, 0, 3, -1])


def test_a_branch_leads_to_all_beneath_it():
    assert TREE.with_descendants(TREE.columns(["Places"])).tolist() == [0, 1, 2, 3, 4]
    assert TREE.with_descendants(TREE.columns(["USA", "a|Paris"])).tolist() == [3, 4, 5]
    assert TREE.ending_in("Paris").tolist() == [2, 4]


def test_paths_follow_renaming_and_deleting():
    assert TREE.renamed("USA", "Texas").path(NAMES[4]) == ("Places", "Texas", "Paris")
    assert TREE.without("France").path(NAMES[2]) == ("Places", "Paris")
    assert TREE.without("France").with_descendants([0]).tolist() == [0, 1, 2, 3]
    assert TREE.path("a|Paris") == ("a|Paris",)


def test_parents_are_kept_with_the_labels():
    (labels := Labels.unlabelled(2, NAMES)).use(TREE)
    assert Labels.from_arrays(NAMES, labels.as_arrays()).vocabulary.relations == TREE.relations
