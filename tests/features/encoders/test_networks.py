import pickle

import numpy as np
import onnx
import pytest
from PIL import Image

from annotator_gui.arrays import unit
from annotator_gui.errors import UserError
from annotator_gui.features.encoders import catalog, network, weights
from annotator_gui.features.encoders.dinov2 import Dinov2, grid_for
from annotator_gui.features.encoders.image_tower import ImageEncoder
from annotator_gui.features.encoders.network import Precision, choose_precision
from annotator_gui.features.encoders.siglip import Siglip2Texts, SiglipImages, SiglipTexts
from annotator_gui.locations import cache_folder
from annotator_gui.progress import SILENT, Progress
from tests.features.encoders import tiny
from tests.features.encoders.reference import Reference

# The greatest distance between unit vectors. In float32 only the form of GELU differs.
TOLERANCE = {Precision.FLOAT: 1e-3, Precision.WIDE: 0.03, Precision.NARROW: 0.045}
RED_BOAT = [6, 7]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(network, "gpu", lambda: None)


@pytest.fixture
def siglip(tmp_path):
    weights.choose_folder(folder := tiny.write_siglip(tmp_path / "siglip"))
    return folder


def picture(width=90, height=60, seed=0):
    cells = np.random.default_rng(seed).integers(0, 256, (7, 7, 3), np.uint8)
    return Image.fromarray(cells).resize((width, height))


def distance(ours, expected):
    return np.linalg.norm(ours.reshape(expected.shape) - unit(expected), axis=-1).max()


@pytest.mark.parametrize("precision", TOLERANCE)
def test_siglip_images_match_the_reference(siglip, precision):
    ours = ImageEncoder(SiglipImages(siglip), precision).extract([picture()])
    assert distance(ours, Reference(siglip).siglip_image(picture())) < TOLERANCE[precision]


@pytest.mark.parametrize("precision", TOLERANCE)
def test_siglip_texts_match_the_reference(siglip, precision):
    tower = SiglipTexts(siglip)
    ours = unit(tower.run(tower.feed("Red boat"), precision))
    assert distance(ours, Reference(siglip).siglip_text(RED_BOAT)) < TOLERANCE[precision]


def test_siglip2_pads_its_texts_with_another_token(siglip):
    tower = Siglip2Texts(siglip)
    ours = unit(tower.run(tower.feed("Red boat"), Precision.FLOAT))
    assert distance(ours, Reference(siglip).siglip_text(RED_BOAT, padding=0)) < 1e-3
    assert distance(ours, Reference(siglip).siglip_text(RED_BOAT)) > 0.03


def test_weights_of_7_bits_cannot_overflow_without_vnni(tmp_path):
    """There x86 multiplies bytes by weights, and adds them in pairs, in 16 bits (`vpmaddubsw`)."""

    def largest_pair_sum(precision):
        model = onnx.load_from_string(Dinov2(tiny.write_dinov2(tmp_path))._model(precision))
        constants = {each.name: each for each in model.graph.initializer}
        matrices = [
            onnx.numpy_helper.to_array(constants[node.input[1]]).astype(int)
            for node in model.graph.node
            if node.op_type == "MatMulIntegerToFloat"
        ]
        return max(255 * (abs(each[::2]) + abs(each[1::2])).max() for each in matrices)

    assert largest_pair_sum(Precision.NARROW) < 2**15 <= largest_pair_sum(Precision.QUICK)


@pytest.mark.parametrize("precision", TOLERANCE)
@pytest.mark.parametrize(("size", "grid"), [((90, 60), (15, 10)), ((60, 80), (11, 14))])
def test_dinov2_matches_the_reference(tmp_path, precision, size, grid):
    folder, image = tiny.write_dinov2(tmp_path), picture(*size)
    ours = ImageEncoder(Dinov2(folder), precision).extract([image])
    assert distance(ours, Reference(folder).dinov2(image, *grid)) < TOLERANCE[precision]


@pytest.mark.parametrize("size", [(1, 1), (1, 5000), (5000, 1), (1920, 1080)])
def test_any_shape_costs_dinov2_about_the_same(size):
    assert 140 <= np.prod(grid_for(Image.new("1", size))) <= 160


def test_a_vector_does_not_depend_on_its_batch_or_its_process(siglip):
    (encoder,) = catalog.siglip(None, SILENT)
    images = [Image.new("RGB", (1, 1), "white"), picture(), picture(seed=1)]
    alone = pickle.loads(pickle.dumps(encoder)).extract(images[1:2])
    assert np.array_equal(encoder.extract(images)[1:2], alone)


@pytest.mark.parametrize(
    ("quick", "narrow", "wide", "chosen"),
    [
        (0.995, 0.99, 0.995, Precision.QUICK),
        (0.985, 0.99, 0.995, Precision.NARROW),
        (np.nan, 0.99, 0.995, Precision.NARROW),
        (0.9, 0.97, 0.995, Precision.WIDE),
        (0.9, 0.9, 0.9, Precision.FLOAT),
        (np.nan, np.nan, np.nan, Precision.FLOAT),
    ],
)
def test_the_quickest_faithful_precision_is_chosen(quick, narrow, wide, chosen):
    agreement = {Precision.QUICK: quick, Precision.NARROW: narrow, Precision.WIDE: wide}
    assert choose_precision(agreement.get) is chosen


def test_unfaithful_rounding_is_noticed_once_and_changes_the_key(siglip, monkeypatch):
    class Notes(Progress, list):
        note = list.append

    assert catalog.siglip(None, SILENT)[0].key.endswith("int8")
    monkeypatch.setattr(network, "_processor", lambda: "another")
    assert catalog.unprepared("siglip")
    for graph in cache_folder("encoders").glob("*.onnx"):
        graph.unlink()
    monkeypatch.setattr("annotator_gui.features.encoders.graph._NORMALISED_LIMIT", 0.05)
    notes = Notes()
    keys = {catalog.siglip(None, notes)[0].key for _ in range(2)}
    assert len(notes) == len(keys) == 1 and keys.pop().endswith("float32")
    assert not catalog.unprepared("siglip")


def test_processors_with_and_without_vnni_each_have_their_own_verdict(siglip, monkeypatch):
    monkeypatch.setattr(network, "CPU_INFO", info := siglip / "cpuinfo", raising=False)
    info.write_text("model name: one\nflags: avx2 avx_vnni\n")
    catalog.siglip(None, SILENT)
    info.write_text("model name: another\nflags: avx2\n")
    assert catalog.unprepared("siglip")
    catalog.siglip(None, SILENT)
    info.write_text("model name: a third\nflags: avx2 avx_vnni\n")
    assert not catalog.unprepared("siglip")


def test_other_weights_have_another_key(siglip):
    before = catalog.siglip(None, SILENT)[0].key
    tiny.write_siglip(siglip, seed=1)
    assert catalog.siglip(None, SILENT)[0].key != before


def test_a_damaged_graph_is_built_again(siglip):
    before = catalog.siglip(None, SILENT)[0].extract([picture()])
    (graph,) = cache_folder("encoders").glob("*.onnx")
    graph.write_bytes(graph.read_bytes()[:5000])
    assert np.array_equal(catalog.siglip(None, SILENT)[0].extract([picture()]), before)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_provider_that_does_not_start_is_passed_over(monkeypatch):
    monkeypatch.undo()
    if set(network.GPUS) & set(network.onnxruntime.get_available_providers()):
        pytest.skip("a GPU provider is really installed")
    monkeypatch.setattr(network.onnxruntime, "get_available_providers", lambda: [*network.GPUS])
    assert network.gpu.__wrapped__() is None


def test_texts_are_encoded_once_and_in_order(siglip, monkeypatch):
    texts = ["red boat", "tiger", "red boat", "", "snow " * 5000, "caf\udce9"]
    first = catalog.encode_texts("siglip", texts)
    assert distance(first[2], Reference(siglip).siglip_text(RED_BOAT)) < 0.03
    assert np.allclose(np.linalg.norm(first, axis=1), 1, atol=1e-5)
    monkeypatch.setattr(SiglipTexts, "run", None)
    assert np.array_equal(catalog.encode_texts("siglip", texts[::-1]), first[::-1])
    assert catalog.encode_texts("siglip", []).shape == (0, tiny.WIDTH)


def test_texts_follow_weights_that_are_replaced(siglip):
    before = catalog.encode_texts("siglip", ["tiger"])
    tiny.write_siglip(siglip, seed=1)
    assert not np.allclose(catalog.encode_texts("siglip", ["tiger"]), before)


def test_texts_never_start_a_download():
    with pytest.raises(UserError, match="annotator encoders --download siglip"):
        catalog.encode_texts("siglip", ["tiger"])
