"""Runs a graph in onnxruntime: built once, cached, and 8-bit only where that proves faithful."""

import hashlib
import platform
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from enum import Enum
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime
from threadpoolctl import threadpool_limits

from annotator_gui.arrays import unit
from annotator_gui.cache import CachedFile
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.features.encoders.tensor_file import TensorFile
from annotator_gui.features.encoders.weights import WEIGHTS
from annotator_gui.progress import SILENT, Progress
from annotator_gui.telemetry import turn_off_telemetry

if TYPE_CHECKING:
    from annotator_gui.features.encoders.graph import Graph

turn_off_telemetry()

Feed = dict[str, np.ndarray]

CPU = "CPUExecutionProvider"
GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")
CPU_INFO = Path("/proc/cpuinfo")
LEAST_AGREEMENT = 0.98  # mean cosine to float32, on probes that are harder than photographs


class Precision(Enum):
    QUICK = "int8"  # its 16-bit partial sums can overflow on x86 without VNNI
    NARROW = "int7"  # weights of 7 bits, with which they cannot: 2 × 255 × 63 < 2¹⁵
    WIDE = "int8-wide"  # the graph of `QUICK` on kernels that cannot overflow, at half the speed
    FLOAT = "float32"

    @property
    def weight_bits(self) -> int | None:
        return {Precision.FLOAT: None, Precision.NARROW: 7}.get(self, 8)


class Network(ABC):
    """One tower of an encoder. `run` uses one core, and many threads may call it at once."""

    name: str  # with a version, to be raised whenever the graph or its input changes
    title: str

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stem = f"{self.name}-{fingerprints([folder / WEIGHTS])[0][:16]}"
        self._sessions: dict[Precision, onnxruntime.InferenceSession] = {}
        self._precision: Precision | None = None
        self._loading = threading.Lock()
        # DirectML does not allow two runs at once, and no GPU gains from them.
        self._running: AbstractContextManager = threading.Lock() if gpu() else nullcontext()

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """Sent to a cluster's worker, it loads its own sessions there."""
        return type(self), (self.folder,)

    @abstractmethod
    def build(self, graph: "Graph") -> list[str]:
        """Write the tower into `graph`, and name its outputs, the main one first."""

    @abstractmethod
    def probes(self) -> list[Feed]:
        """A few inputs on which to compare 8-bit with float32."""

    @cached_property
    def tensors(self) -> TensorFile:
        return TensorFile(self.folder / WEIGHTS, f"cannot be read as {self.title}")

    def count_layers(self, prefix: str) -> int:
        names = self.tensors.shapes
        return len({n.removeprefix(prefix).split(".")[0] for n in names if n.startswith(prefix)})

    def key(self, precision: Precision) -> str:
        graph = Precision.QUICK if precision is Precision.WIDE else precision
        return f"{self._stem}-{graph.value}"

    def run(self, feed: Feed, precision: Precision) -> np.ndarray:
        """The main output."""
        return self.outputs(feed, precision)[0]

    def outputs(self, feed: Feed, precision: Precision) -> list[np.ndarray]:
        with self._loading:
            if precision not in self._sessions:
                self._sessions[precision] = self._load(precision)
        with self._running:
            return self._sessions[precision].run(None, feed)

    def known_precision(self) -> Precision | None:
        if gpu():
            return Precision.FLOAT
        if self._precision is None and (verdict := self._verdict_file().read()):
            self._precision = Precision(verdict.decode())
        return self._precision

    def best_precision(self, progress: Progress = SILENT) -> Precision:
        """The quickest that agrees with float32 on this processor. Measured once, and kept."""
        if known := self.known_precision():
            return known
        progress.stage(f"Preparing {self.title} for this computer")
        self._precision = precision = choose_precision(self._agreements(progress))
        self._verdict_file().write(precision.value.encode())
        if precision is Precision.FLOAT:
            progress.note(f"{self.title} runs in float32: 8-bit is not accurate on this processor.")
        return precision

    def _verdict_file(self) -> CachedFile:
        return CachedFile("encoders", f"{self._stem}-{_processor()}-2.precision")

    def _agreements(self, progress: Progress) -> Callable[[Precision], float]:
        """Measures a precision's mean cosine to float32."""
        probes = self.probes()

        def outputs(session: onnxruntime.InferenceSession) -> np.ndarray:
            progress.advance(0)
            return unit(np.concatenate([session.run(None, feed)[0] for feed in probes]))

        exact = outputs(_session(self._model(Precision.FLOAT), Precision.FLOAT))
        return lambda precision: (exact * outputs(self._load(precision))).sum(axis=-1).mean()

    def _model(self, precision: Precision) -> bytes:
        from annotator_gui.features.encoders.graph import Graph  # onnx is slow to import

        graph = Graph(precision.weight_bits)
        with threadpool_limits(1):  # threads change the rounding, and so the 8-bit weights
            return graph.finish(*self.build(graph)).SerializeToString()

    def _load(self, precision: Precision) -> onnxruntime.InferenceSession:
        file = CachedFile("encoders", f"{self.key(precision)}.onnx")
        if (model := file.read()) is None:
            file.write(model := self._model(precision))
        return _session(model, precision)


def choose_precision(agreement: Callable[[Precision], float]) -> Precision:
    """By agreement with float32. That of `QUICK` equals that of `WIDE`, unless it overflows."""
    quick, wide = agreement(Precision.QUICK), agreement(Precision.WIDE)
    if quick >= LEAST_AGREEMENT and not quick < wide - 0.002:
        return Precision.QUICK
    if wide >= LEAST_AGREEMENT and agreement(Precision.NARROW) >= LEAST_AGREEMENT:
        return Precision.NARROW
    return Precision.WIDE if wide >= LEAST_AGREEMENT else Precision.FLOAT


@cache
def gpu() -> str | None:
    """An installed GPU provider that really starts: one may lack its driver or its device."""
    for provider in GPUS:
        if provider in onnxruntime.get_available_providers():
            from annotator_gui.features.encoders.graph import Graph

            graph = Graph(weight_bits=None)
            model = graph.finish(graph.op("Abs", graph.input("x", np.float32, 1)))
            trial = onnxruntime.InferenceSession(model.SerializeToString(), None, [provider, CPU])
            if provider in trial.get_providers():
                return provider
    return None


def _session(model: bytes, precision: Precision) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if precision is Precision.WIDE:
        options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(model, options, [gpu(), CPU] if gpu() else [CPU])
    if not gpu():  # it keeps a second copy of the weights, only to fall back to the processor
        session.disable_fallback()
        session._model_bytes = None
    return session


def _processor() -> str:
    """A name that changes with whatever decides which kernels onnxruntime takes."""
    numpy_targets = np.show_config(mode="dicts").get("SIMD Extensions")
    traits = (platform.machine(), numpy_targets, _instruction_sets(), onnxruntime.__version__)
    return hashlib.sha256(repr(traits).encode()).hexdigest()[:8]


def _instruction_sets() -> str:
    """The processor's flags on Linux, and elsewhere its model. numpy's list omits VNNI."""
    with suppress(OSError), CPU_INFO.open() as lines:
        for line in lines:
            if line.startswith(("flags", "Features")):
                return line
    return platform.processor()
