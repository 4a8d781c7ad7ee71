#!/usr/bin/env bash
# Runs the tests marked `model` against a real, very small language model. Arguments go to pytest.
# Needs micromamba. The server is installed into .tools/model; the weights come from the Hugging Face hub.
set -euo pipefail

cd "$(dirname "$0")/.."
prefix=$PWD/.tools/model
if [ ! -e "$prefix/.complete" ]; then
  command -v micromamba >/dev/null || { echo "The model's server is installed with micromamba. Install it." >&2; exit 1; }
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
    python=3.11 pytorch-cpu transformers=5.17 accelerate fastapi openai requests uvicorn
  touch "$prefix/.complete"
fi

port=$("$prefix/bin/python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
export TEST_MODEL_NAME=HuggingFaceTB/SmolLM2-135M-Instruct
export TEST_MODEL_URL=http://127.0.0.1:$port/v1

OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 "$prefix/bin/transformers" serve "$TEST_MODEL_NAME" \
  --host 127.0.0.1 --port "$port" --device cpu --dtype float32 >"$prefix/server.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null || true' EXIT

until curl --silent --fail --noproxy 127.0.0.1 --output /dev/null "http://127.0.0.1:$port/health"; do
  if ! kill -0 "$server" 2>/dev/null || [ "$SECONDS" -gt 1200 ]; then
    echo "The model's server did not start:" >&2
    tail -n 30 "$prefix/server.log" >&2
    exit 1
  fi
  sleep 1
done
.venv/bin/pytest -q -m model tests/llm "$@"
