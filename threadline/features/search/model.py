"""The optional embedding model: fetching it, and running it. No hook comes here."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from threadline.system import files, paths
from threadline.text.errors import ThreadlineError

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # the first that it has
_TOKENS = 192
# The libraries read these as they are imported. Otherwise onnxruntime writes a device id and queues events for upload,
# the hub's client reports what runs it, and its Xet downloader keeps logs and a cache in the home folder.
_NO_TRACES = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"}


def folder() -> str:
    return paths.local("model")


def edition() -> str:
    """Empty when there is no model."""
    return (
        files.read_text(f"{folder()}/name")
        and f"{files.read_text(f'{folder()}/name')} {files.modified(f'{folder()}/name')}"
    )


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    """Around each import of the extra's libraries."""
    os.environ.update(_NO_TRACES)
    try:
        yield
    except ImportError as error:
        raise ThreadlineError(
            f"search by meaning needs {error.name}, which is not installed",
            "install threadline with its extra, on Python 3.11 to 3.13: THREADLINE_EXTRAS=meaning ./install.sh",
        ) from None


def fetch(name: str) -> int:
    """From a folder or the Hugging Face hub. It replaces the present model only once it has run. Returns its size."""
    import shutil  # every search loads this module
    import tempfile

    with _needing_the_extra():
        import onnxruntime  # noqa: F401  # before the download, not after it
    files.make_folder(paths.local())
    with tempfile.TemporaryDirectory(prefix="model-", dir=paths.local()) as scratch:
        os.mkdir(new := f"{scratch}/model")
        for own, choices in (("tokenizer.json", ("tokenizer.json",)), ("model.onnx", _WEIGHTS)):
            shutil.copyfile(_first_of(name, choices, scratch), f"{new}/{own}")
        Model(new).vectors(["a trial"])
        files.replace(f"{new}/name", os.fsencode(name))
        remove()
        os.rename(new, folder())
    return os.path.getsize(f"{folder()}/model.onnx")


def _first_of(name: str, choices: tuple[str, ...], scratch: str) -> str:
    cause = "it has no such file"
    for choice in choices:
        if os.path.isdir(name):
            if os.path.isfile(path := f"{name}/{choice}"):
                return path
            continue
        with _needing_the_extra():
            from huggingface_hub import hf_hub_download
        try:
            return str(hf_hub_download(name, choice, local_dir=scratch))
        except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
            cause = str(error).partition("\n")[0]
    raise ThreadlineError(
        f"cannot get {choices[-1]} of {name}: {cause}", "name a sentence-embedding model in ONNX form, or its folder"
    )


def remove() -> None:
    import shutil

    shutil.rmtree(folder(), ignore_errors=True)


class Model:
    def __init__(self, where: str) -> None:
        with _needing_the_extra():
            import onnxruntime
            from tokenizers import Tokenizer
        onnxruntime.set_default_logger_severity(4)
        with self._failing():
            tokenizer = Tokenizer.from_file(f"{where}/tokenizer.json")
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(f"{where}/model.onnx", providers=["CPUExecutionProvider"])

    def vectors(self, texts: list[str]) -> "NDArray[float32]":
        """Of length 1. One text at a time, since a quantized model's answer depends on the rest of its batch."""
        import numpy

        rows = []
        with self._failing():
            for text in texts:
                ids = numpy.array([self._tokenizer.encode(text).ids[:_TOKENS]], "int64")
                given = {
                    "input_ids": ids,
                    "attention_mask": numpy.ones_like(ids),
                    "token_type_ids": numpy.zeros_like(ids),
                }
                tokens = self._session.run(None, {each.name: given[each.name] for each in self._session.get_inputs()})[
                    0
                ][0]
                rows.append((mean := tokens.mean(axis=0)) / numpy.linalg.norm(mean))
        return numpy.array(rows, "float32")

    @staticmethod
    @contextmanager
    def _failing() -> Iterator[None]:
        try:
            yield
        except Exception as error:  # both libraries raise bare exceptions
            cause = str(error).partition("\n")[0][:200]
            raise ThreadlineError(f"the embedding model does not run ({cause})", "threadline fetch-model") from None
