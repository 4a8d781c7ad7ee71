# The judge reads candidates' code with this Python, so it should be the newest: older ones cannot parse newer syntax.
ARG BASE_IMAGE=python:3.14-slim
FROM $BASE_IMAGE

# Every job pulls the image. The judge needs git's built-in commands and its HTTP client: no Perl, manuals or servers.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git ca-certificates \
    && dpkg --purge --force-depends git-man liberror-perl perl \
        $(dpkg-query --show --showformat '${Package} ' 'perl-modules-5*' 'libperl5*') \
    && cd /usr/lib/git-core \
    && rm -f git-daemon git-http-backend git-http-push git-imap-send git-shell scalar /usr/bin/git-shell /usr/bin/scalar \
    && rm -rf /usr/share/locale/*/LC_MESSAGES/git.mo /var/lib/apt/lists/*

COPY requirements/runtime.txt /opt/judge/
RUN python3 -m pip install --no-cache-dir --no-deps --only-binary :all: -r /opt/judge/runtime.txt

COPY LICENSE /opt/judge/
COPY templates /opt/judge/templates
COPY examples/workflows /opt/judge/examples/workflows
COPY bot /opt/judge/bot
RUN echo /opt/judge/bot > "$(python3 -c 'import site; print(site.getsitepackages()[0])')/judge.pth" \
    && python3 -m compileall -q /opt/judge/bot

# No shell, which would drop INPUT_MIN-SCORE. No USER: the runner's files and socket need root.
# -I keeps the workspace, which may hold a candidate's checkout, off the import path.
ENTRYPOINT ["python3", "-I", "-m", "judge.cli", "action"]
