# The judge reads candidates' code with this Python, so it should be the newest: older ones cannot parse newer syntax.
ARG BASE_IMAGE=python:3.14-slim
FROM $BASE_IMAGE

RUN apt-get update \
    && apt-get install -y --no-install-recommends git ca-certificates \
    && rm -rf /var/lib/apt/lists/*

COPY requirements/runtime.txt /opt/judge/
RUN python3 -m pip install --no-cache-dir --no-deps --only-binary :all: -r /opt/judge/runtime.txt

COPY LICENSE /opt/judge/
COPY templates /opt/judge/templates
COPY bot /opt/judge/bot
RUN echo /opt/judge/bot > "$(python3 -c 'import site; print(site.getsitepackages()[0])')/judge.pth" \
    && python3 -m compileall -q /opt/judge/bot

# No shell, which would drop INPUT_MIN-SCORE. No USER: the runner's files and socket need root.
# -I keeps the workspace, which may hold a candidate's checkout, off the import path.
ENTRYPOINT ["python3", "-I", "-m", "judge.cli", "action"]
