"""A real Ollama on loopback, with models that are imported from Hugging Face."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager

from dev.environment import cache_folder

EMBEDDING, CHAT = "e5-small-v2", "smollm2-135m-instruct"
_FOLDER = cache_folder() / "models"  # asked now, as each test has another home
_TOKENIZER = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]
_SOURCES = {
    EMBEDDING: ("intfloat/e5-small-v2", [*_TOKENIZER, "vocab.txt", "modules.json", "1_Pooling/config.json"]),
    CHAT: ("HuggingFaceTB/SmolLM2-135M-Instruct", [*_TOKENIZER, "generation_config.json"]),
}


def _program():
    if found := shutil.which("ollama") or shutil.which("ollama", path=_FOLDER / "ollama" / "bin"):
        return found
    assert shutil.which("micromamba"), "Install Ollama, or micromamba to have it installed."
    subprocess.run(
        ["micromamba", "create", "-qy", "-p", _FOLDER / "ollama", "-c", "conda-forge", "ollama=*=cpu*"], check=True
    )
    return _FOLDER / "ollama" / "bin" / "ollama"


def _modelfile(name):
    """It is written last, so an interrupted download is started again."""
    (repository, names), folder = _SOURCES[name], _FOLDER / name
    if not (modelfile := _FOLDER / f"{name}.Modelfile").exists():
        for file in names:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            urllib.request.urlretrieve(f"https://huggingface.co/{repository}/resolve/main/{file}", folder / file)
        if name == EMBEDDING:
            _lift_pooling(folder)
    # With more threads than free cores, they spin on each other.
    # So small a model rambles, and an answer that is cut short is refused. So it stops at its first full stop.
    parameters = ("num_thread 1", "temperature 0", "num_predict 400", 'stop "."', 'stop "<|im_end|>"')
    modelfile.write_text(f"FROM ./{name}\n" + "".join(f"PARAMETER {line}\n" for line in parameters))
    return modelfile


def _lift_pooling(folder):
    """Ollama's import drops the folders from names, so by chance it may take the pooling's file for the model's."""
    config, pooling, modules = (
        json.loads((folder / name).read_bytes()) for name in ("config.json", "1_Pooling/config.json", "modules.json")
    )
    modules[1]["path"] = "."
    (folder / "config.json").write_text(json.dumps(config | pooling))
    (folder / "modules.json").write_text(json.dumps(modules))
    shutil.rmtree(folder / "1_Pooling")


@contextmanager
def ollama(home):
    """Gives its address."""
    program = _program()
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{free.getsockname()[1]}"
    variables = {"PATH": os.environ["PATH"], "HOME": str(home), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    with (
        (home / "log").open("wb") as log,
        subprocess.Popen([program, "serve"], env=variables, stdout=log, stderr=log) as server,
    ):
        try:
            while subprocess.run([program, "list"], env=variables, capture_output=True, check=False).returncode:
                assert server.poll() is None, (home / "log").read_text()
                time.sleep(0.2)
            for name in _SOURCES:
                subprocess.run([program, "create", name, "-f", _modelfile(name)], env=variables, check=True)
            yield f"http://{host}/v1"
        finally:
            server.terminate()
