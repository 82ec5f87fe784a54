"""Downloads, against a hub that the test serves itself, and weights from a folder."""

import hashlib
import os
import select
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer

import ml_dtypes
import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file, save_file

from annotator_gui import api
from annotator_gui.errors import UserError
from annotator_gui.features.encoders import catalog, weights
from annotator_gui.progress import SILENT, Cancelled, Progress
from tests.features.encoders import tiny

CONTENT = bytes(range(250)) * 12_000
DIGEST = hashlib.sha256(CONTENT).hexdigest()
CHECKPOINT = replace(
    weights.DINOV2, files={weights.WEIGHTS: weights.Published(len(CONTENT), DIGEST)}
)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, str(self.headers)))
        if self.server.status:
            self.send_response(self.server.status)
            self.send_header("X-Repo-Commit", CHECKPOINT.revision)
            self.send_header("ETag", f'"{DIGEST}"')
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if "Range" not in self.headers:
            self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


class Socks5(BaseRequestHandler):
    """Relays to the test's hub, whatever it is asked for."""

    def handle(self):
        client = self.request
        client.recv(100)
        client.sendall(self.server.greeting)
        if not client.recv(100):
            return
        client.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.hub) as hub:
            while data := (source := select.select([client, hub], [], [])[0][0]).recv(1 << 16):
                self.server.relayed += len(data)
                (hub if source is client else client).sendall(data)


class Counted(Progress):
    done = 0

    def stage(self, title, total=0):
        self.total = total

    def advance(self, steps=1):
        self.done += steps


@pytest.fixture
def hub(tmp_path, monkeypatch):
    # Imported late, because it reads the variables that keep tests from the user's own cache.
    from huggingface_hub import close_session, constants

    server = HTTPServer(("127.0.0.1", 0), Hub)
    server.status, server.body, server.requests = 200, CONTENT, []
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(constants, "AGENT_HARNESSES_PATH", str(tmp_path / "list"), raising=False)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    close_session()  # which has read the proxies
    monkeypatch.setattr("time.sleep", lambda _: None)
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    yield server
    close_session()
    server.shutdown()
    server.server_close()
    thread.join()


def test_it_downloads_once_with_progress(hub):
    assert weights.find(CHECKPOINT) is None and not hub.requests
    progress = Counted()
    folder = catalog.fetch(CHECKPOINT, progress)
    assert (folder / weights.WEIGHTS).read_bytes() == CONTENT
    assert progress.done == progress.total == 3
    hub.requests.clear()
    assert catalog.fetch(CHECKPOINT) == weights.find(CHECKPOINT) == folder
    assert not hub.requests


def test_a_download_asks_for_the_file_alone_and_not_through_xet(hub):
    catalog.fetch(CHECKPOINT)
    assert all(path.endswith(weights.WEIGHTS) for path, _ in hub.requests)
    assert not any("xet" in headers for _, headers in hub.requests)


@pytest.fixture
def proxy(hub):
    with ThreadingTCPServer(("127.0.0.1", 0), Socks5) as server:
        server.hub, server.daemon_threads, server.relayed = hub.server_address, True, 0
        server.greeting = b"\5\0"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_download_goes_through_a_socks_proxy(proxy, monkeypatch):
    pytest.importorskip("socksio")
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
    assert (catalog.fetch(CHECKPOINT) / weights.WEIGHTS).read_bytes() == CONTENT
    assert proxy.relayed > len(CONTENT)


@pytest.mark.parametrize("scheme", ["socks5", "socks4", "socks"])
def test_a_proxy_that_cannot_be_used_is_named_in_one_line(proxy, monkeypatch, scheme):
    proxy.greeting = b"nonsense"
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:secret@127.0.0.1:{proxy.server_address[1]}")
    with pytest.raises(UserError, match="ALL_PROXY") as caught:
        catalog.fetch(CHECKPOINT)
    assert "\n" not in str(caught.value) and "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (None, b"", "cannot be reached"),
        (403, b"", "error 403"),
        (503, b"", "error 503"),
        (200, CONTENT[:1000], "connection broke"),
        (200, CONTENT[::-1], "was damaged"),
    ],
    ids=["silent", "refused", "down", "cut short", "garbled"],
)
def test_a_failed_download_says_why_and_can_be_repeated(hub, status, body, message):
    hub.status, hub.body = status, body
    with pytest.raises(UserError, match=message) as caught:
        catalog.fetch(CHECKPOINT)
    assert "\n" not in str(caught.value)
    assert weights.find(CHECKPOINT) is None
    hub.status, hub.body = 200, CONTENT
    assert (catalog.fetch(CHECKPOINT) / weights.WEIGHTS).read_bytes() == CONTENT


def test_a_stopped_download_leaves_nothing_behind(hub, tmp_path):
    class Impatient(Progress):
        def advance(self, steps=1):
            raise Cancelled

    with pytest.raises(Cancelled):
        catalog.fetch(CHECKPOINT, Impatient())
    assert weights.find(CHECKPOINT) is None
    (blobs,) = tmp_path.glob("hub/models*/blobs")
    (blobs / f"{DIGEST}.killed.incomplete").write_bytes(CONTENT[:10])
    catalog.fetch(CHECKPOINT)
    assert not list(blobs.glob("*.incomplete"))


def test_offline_naming_an_encoder_fails_in_one_line_and_the_default_carries_on(
    run_cli, demo_folder, tmp_path
):
    named = run_cli("predict", demo_folder, "--out", tmp_path / "a.csv", "--features", "dinov2")
    assert named.exit_code == 1
    assert named.stderr.splitlines()[-1].startswith("Error: DINOv2 was not downloaded")
    assert "builtin" in run_cli("index", demo_folder).stdout


def test_a_chosen_folder_becomes_the_default_while_it_exists(run_cli, demo_folder, tmp_path):
    assert "not downloaded (88 MB" in run_cli("encoders").stdout
    folder = tiny.write_dinov2(tmp_path / "weights")
    assert f"dinov2: {folder}" in run_cli("encoders", "--folder", folder).stdout
    assert run_cli("index", demo_folder).stdout.startswith("dinov2 features are ready for 120")
    (folder / weights.WEIGHTS).unlink()
    assert catalog.downloaded() == []


def rewrite(folder, change):
    save_file(change(load_file(folder / weights.WEIGHTS)), folder / weights.WEIGHTS)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / weights.WEIGHTS).unlink(), "has no model.safetensors"),
        (lambda f: (f / weights.TOKENIZER).unlink(), "has no tokenizer.json"),
        (lambda f: (f / weights.WEIGHTS).write_bytes(b"version 1"), "damaged or incomplete"),
        (lambda f: rewrite(f, lambda _: {"x": np.ones(1)}), "neither SigLIP nor DINOv2"),
    ],
)
def test_a_wrong_folder_is_refused(tmp_path, spoil, message):
    spoil(tiny.write_siglip(tmp_path))
    with pytest.raises(UserError, match=message):
        weights.choose_folder(tmp_path)
    assert catalog.downloaded() == []


def test_siglip2_is_known_by_its_words_and_preferred_unless_siglip_is_named(demo_folder, tmp_path):
    weights.choose_folder(tiny.write_siglip(tmp_path / "first"))
    second = tiny.write_siglip(tmp_path / "second", seed=1)
    grown = (weights.SIGLIP2.words, tiny.WIDTH)
    rewrite(second, lambda w: w | {weights.WORDS: np.resize(w[weights.WORDS].astype("f2"), grown)})
    assert weights.choose_folder(second) is weights.SIGLIP2
    dataset = api.open_dataset(demo_folder)
    assert api.predict(dataset).source == "ridge on siglip2"
    usual, first, named = (
        api.search(dataset, "boat", name) for name in (None, "siglip", "siglip2")
    )
    assert usual == named != first


def test_a_variant_that_the_graph_does_not_fit_is_refused(tmp_path):
    name = "vision_model.embeddings.patch_embedding.weight"
    rewrite(tiny.write_siglip(tmp_path), lambda w: w | {name: w[name][:, :, :14, :14].copy()})
    with pytest.raises(UserError, match="variant of SigLIP"):
        weights.choose_folder(tmp_path)


@pytest.mark.parametrize(
    ("write", "theirs", "ours"),
    [
        (tiny.write_dinov2, "", "dinov2."),
        (tiny.write_dinov2, "", "_orig_mod.backbone."),
        (tiny.write_siglip, "vision_model.", "vision_model."),
        (tiny.write_siglip, "vision_model.", ""),
        (tiny.write_siglip, "vision_model.", "module.encoder.vision_model."),
    ],
)
def test_a_classifiers_bfloat16_weights_give_the_same_vectors(tmp_path, write, theirs, ours):
    def vector(folder):
        (encoder,) = getattr(catalog, weights.choose_folder(folder).name)(None, SILENT)
        return encoder.extract([Image.radial_gradient("L").convert("RGB")])

    def as_classifier(tensors):
        tower = {
            ours + n.removeprefix(theirs): t for n, t in tensors.items() if n.startswith(theirs)
        }
        tower["classifier.weight"] = np.ones((3, tiny.WIDTH))
        return {name: tensor.astype(ml_dtypes.bfloat16) for name, tensor in tower.items()}

    plain, tuned = write(tmp_path / "plain"), write(tmp_path / "tuned")
    rewrite(plain, lambda w: {n: t.astype(ml_dtypes.bfloat16).astype("f4") for n, t in w.items()})
    rewrite(tuned, as_classifier)
    (tuned / weights.TOKENIZER).unlink(missing_ok=True)
    assert np.array_equal(vector(plain), vector(tuned))


def test_siglip_without_its_text_model_tags_but_cannot_search(demo_folder, tmp_path):
    folder = tiny.write_siglip(tmp_path / "weights")
    rewrite(folder, lambda w: {name: t for name, t in w.items() if name.startswith("vision")})
    weights.choose_folder(folder)
    dataset = api.open_dataset(demo_folder)
    predictions = api.predict(dataset)
    assert "siglip" in predictions.source and predictions.ready.all()
    with pytest.raises(UserError, match="no text model"):
        api.search(dataset, "boat", "siglip")


def test_weights_damaged_after_they_were_chosen_give_one_line(tmp_path):
    weights.choose_folder(tiny.write_siglip(tmp_path))
    (tmp_path / weights.WEIGHTS).write_bytes(b"")
    with pytest.raises(UserError, match="cannot be read as SigLIP"):
        catalog.siglip(None, SILENT)
