# The workbench as a service: the Action's image, with the `serve` extra. See docs/statistics.md.
ARG JUDGE_IMAGE=agent-pr-judge
FROM $JUDGE_IMAGE
RUN python3 -m pip install --no-cache-dir "fastapi>=0.115" "uvicorn>=0.30"
USER 65534
EXPOSE 8000
ENTRYPOINT ["python3", "-I", "-m", "judge.cli", "serve", "--host", "0.0.0.0"]
