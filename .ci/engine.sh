#!/usr/bin/env bash
# Gives the tests a Docker engine: yours if one answers, or else a private one (Debian 12, as root).
#
#   eval "$(.ci/engine.sh up)"   get the engine and the workflow tools, and export how to reach them
#   .ci/engine.sh act ARGS       run act on the repository in the current folder
#   .ci/engine.sh action-base    print the name of an image with the Dockerfile's Python, to build the Action on
#   .ci/engine.sh stop           end the private engine; yours is left alone
#
# ENGINE_DIR holds all state. Sockets live in it, so its path must be short and without spaces.
set -euo pipefail

if [ "$(id -u)" = 0 ]; then state=/var/lib/test-engine; else state=${XDG_CACHE_HOME:-$HOME/.cache}/test-engine; fi
state=${ENGINE_DIR:-$state}
[[ $state == /* ]] || state=$PWD/$state
socket=unix://$state/docker.sock
cgroup=engine-$(echo "$state" | cksum | cut -d' ' -f1)
runner_image=local/runner:bookworm

fail() {
  echo "engine.sh: $*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

have_image() { docker image inspect "$1" >/dev/null 2>&1; }

within_a_minute() {
  local deadline=$((SECONDS + 60))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

# A process number may have been reused, so the command line must name our configuration too.
is_running() {
  [ -r "$state/$1.pid" ] && grep -qsaF -- "$state/$1.conf" "/proc/$(<"$state/$1.pid")/cmdline"
}

has_ended() { ! is_running "$1"; }

choose_engine() {
  if has_ended dockerd && [ "${DOCKER_HOST:-}" != "$socket" ] && docker info >/dev/null 2>&1; then
    private=false base_image=python:3.14-slim network=bridge
    programs=$state/tools/bin
    build_flags=(--build-arg="BASE_IMAGE=$base_image")
    DOCKER_HOST=${DOCKER_HOST:-$(docker context inspect --format '{{.Endpoints.docker.Host}}')}
    export DOCKER_HOST
  else
    private=true base_image=local/base:bookworm network=host
    programs=$state/deb/usr/bin:$state/tools/bin
    build_flags=(--network=host --build-arg="BASE_IMAGE=$base_image")
    export DOCKER_HOST=$socket DOCKER_CONFIG=$state/client DOCKER_BUILDKIT=0
    unset DOCKER_CONTEXT DOCKER_TLS_VERIFY
  fi
  PATH=$programs:$PATH:$state/deb/usr/sbin
}

get_workflow_tools() {
  local installer
  if have act && have actionlint && have zizmor; then return; fi
  for installer in micromamba mamba conda; do
    if have $installer; then
      $installer create --quiet --yes --prefix "$state/tools" --override-channels -c conda-forge act actionlint zizmor
      return
    fi
  done
  echo "engine.sh: the workflow tests will fail without act, actionlint and zizmor." \
    "Put them on PATH, or install micromamba and run this again." >&2
}

# Installing these packages would start a system service, so they are only extracted.
unpack_engine() {
  if [ -e "$state/deb/done" ] && have mmdebstrap; then return; fi
  apt-get -qq update
  DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install \
    libdevmapper1.02.1 libseccomp2 mmdebstrap
  (
    cd "$state/deb"
    apt-get -qq -o APT::Sandbox::User=root download containerd docker.io runc tini
    for package in ./*.deb; do dpkg --extract "$package" .; done
    rm ./*.deb
  )
  touch "$state/deb/done"
}

# Containers on the host's network install packages as this machine does. Its settings are
# mounted below /dev, which belongs to no layer, so that they never end up in an image.
share_package_settings() {
  local shared=$state/pkg sources=/etc/apt/sources.list.d/debian.sources
  rm -f "$shared"/*
  if [ -e $sources ]; then cp $sources "$shared/"; else cp /etc/apt/sources.list "$shared/debian.list"; fi
  cp "${PIP_CERT:-/etc/ssl/certs/ca-certificates.crt}" "$shared/ca.crt"
  cat >"$shared/apt.conf" <<END
$(apt-config dump Acquire::http Acquire::https)
Acquire::https::CaInfo "/dev/pkg/ca.crt";
Dir::Etc::SourceParts "/dev/pkg";
Dir::Ignore-Files-Silently:: "\.(conf|crt)\$";
END
  printf '%s\n' '[global]' 'cert = /dev/pkg/ca.crt' >"$shared/pip.conf"
  python3 -m pip config list |
    awk -F"'" '{ sub(/^[^.]*\./, "", $1) } $1 ~ /^(index-url|proxy|trusted-host)=$/ && !seen[$1]++ { print $1 $2 }' \
      >>"$shared/pip.conf"

  cat >"$state/share.py" <<END
import json, pathlib

file = pathlib.Path("config.json")
container = json.loads(file.read_text())
container["mounts"] += [{"type": "bind", "source": "$shared", "destination": "/dev/pkg", "options": ["bind", "ro"]}]
container["process"]["env"] += ["APT_CONFIG=/dev/pkg/apt.conf", "PIP_CONFIG_FILE=/dev/pkg/pip.conf"]
file.write_text(json.dumps(container))
END
  cat >"$state/runtime" <<END
#!/bin/sh -e
for word; do
  if [ "\$word" = create ] && grep -qF '/netns/default"' config.json; then python3 "$state/share.py"; fi
done
exec runc "\$@"
END
  chmod +x "$state/runtime"
}

start_daemon() {
  if is_running "$1"; then return; fi
  PATH=$state/deb/usr/sbin:$PATH nohup "$@" </dev/null >>"$state/$1.log" 2>&1 &
  echo $! >"$state/$1.pid"
}

# It changes nothing in the machine's networking, and its cgroups lie below the caller's.
start_engine() {
  cat >"$state/containerd.conf" <<END
version = 2
root = "$state/containerd"
state = "$state/state"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
grpc.address = "$state/containerd.sock"
END
  cat >"$state/dockerd.conf" <<END
{
  "hosts": ["$socket"], "group": "root", "containerd": "$state/containerd.sock",
  "data-root": "$state/data", "exec-root": "$state/exec", "pidfile": "$state/dockerd.lock",
  "deprecated-key-path": "$state/key.json", "cgroup-parent": "$cgroup",
  "runtimes": {"lend": {"path": "$state/runtime"}}, "default-runtime": "lend",
  "bridge": "none", "iptables": false, "ip6tables": false, "ip-forward": false, "ip-masq": false
}
END
  start_daemon containerd --config "$state/containerd.conf"
  within_a_minute ctr --address "$state/containerd.sock" version || fail "containerd did not start: $state/containerd.log"
  start_daemon dockerd --config-file "$state/dockerd.conf"
  within_a_minute docker info || fail "dockerd did not start: $state/dockerd.log"
}

# Like the official slim Python images: python and pip, no git. It names no package source.
build_base_image() {
  local unwanted='usr/lib/python3*/EXTERNALLY-MANAGED etc/apt/sources.list etc/apt/sources.list.d/*'
  mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io \
    --include=ca-certificates,python-is-python3,python3-pip,python3-venv \
    --customize-hook="cd \"\$1\" && rm -f $unwanted etc/hostname etc/resolv.conf" \
    bookworm "$state/base.tar" "$state"/pkg/debian.* </dev/null
  docker import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
    --change 'CMD ["python3"]' "$state/base.tar" "$base_image"
  rm "$state/base.tar"
}

# The private engine cannot pull the Dockerfile's base, so the same version of Python comes from conda-forge.
action_base() {
  local version image installer context=$state/python
  version=$(sed -n 's/^ARG BASE_IMAGE=python:\([0-9.]*\).*/\1/p' "$(dirname "$0")/../Dockerfile")
  if $private; then image=local/python:$version; else image=python:$version-slim; fi
  if $private && ! have_image "$image"; then
    installer=$(command -v micromamba || command -v conda) || fail "install micromamba, to get Python $version."
    rm -rf "$context"
    "$installer" create --quiet --yes --prefix "$context/prefix" \
      --override-channels -c conda-forge "python=$version" pip >&2
    printf '%s\n' "FROM $base_image" 'COPY prefix /opt/python' "ENV PATH=/opt/python/bin:\$PATH" >"$context/Dockerfile"
    docker build --quiet --tag "$image" "$context" >&2
    rm -rf "$context"
  fi
  echo "$image"
}

get_private_engine() {
  if has_ended dockerd; then
    # The engine's packages, its configuration and the base image are this release's.
    if [ "$(id -u)" != 0 ] || ! grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
      fail "no Docker engine answers. Start Docker, or run this as root on Debian 12 for a private engine."
    fi
    # An engine without a bridge would delete the one that is there.
    [ ! -e /sys/class/net/docker0 ] || fail "this machine's own Docker engine does not answer. Start it."
    mkdir -p "$state"/{client,deb,pkg}
    chmod 700 "$state"
    unpack_engine
    share_package_settings
    start_engine
  fi
  have_image "$base_image" || build_base_image
}

up() {
  umask 022
  mkdir -p "$state/home"
  if $private; then get_private_engine; else have_image "$base_image" || docker pull "$base_image"; fi
  get_workflow_tools
}

print_exports() {
  printf 'export %s=%q\n' ENGINE_DIR "$state" DOCKER_HOST "$DOCKER_HOST" BASE_IMAGE "$base_image" \
    DOCKER_BUILD_FLAGS "${build_flags[*]}" JUDGE_TEST_NETWORK "$network"
  if $private; then printf 'export %s=%q\n' DOCKER_CONFIG "$DOCKER_CONFIG" DOCKER_BUILDKIT 0; fi
  printf 'export PATH=%q:"%s"\n' "$programs" "\$PATH"
}

run_act() {
  local launcher=(env)
  docker info >/dev/null 2>&1 || fail "no engine answers. Run 'up' first."
  have act || fail "act is missing. Put it on PATH, or install micromamba and run 'up'."
  have_image $runner_image || docker build --quiet "${build_flags[@]}" --tag $runner_image - >&2 <<'END'
ARG BASE_IMAGE
FROM $BASE_IMAGE
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
END
  # act cannot be given build flags. It finds `uses: ./` ready under this name.
  if [ -f Dockerfile ]; then docker build --quiet "${build_flags[@]}" --tag act-dockeraction:latest . >&2; fi
  # On starting, act calls out to find its own address. The private engine's machine may not allow that.
  if $private; then launcher=(unshare --net env); fi
  exec "${launcher[@]}" {HOME,XDG_CACHE_HOME,XDG_CONFIG_HOME}="$state/home" ACT_DISABLE_VERSION_CHECK=1 \
    act --platform "ubuntu-latest=$runner_image" --pull=false --rebuild=false --rm --no-cache-server \
    --network none --container-daemon-socket "$DOCKER_HOST" --secret GITHUB_TOKEN=dummy "$@"
}

stop() {
  local daemon
  $private || return 0
  if is_running dockerd; then docker ps --all --quiet | xargs -r docker rm --force >/dev/null || true; fi
  for daemon in dockerd containerd; do
    if is_running $daemon; then
      kill "$(<"$state/$daemon.pid")"
      within_a_minute has_ended $daemon || kill -KILL "$(<"$state/$daemon.pid")"
    fi
    rm -f "$state/$daemon.pid"
  done
  [ -e "$state/dockerd.conf" ] || return 0
  cut -d' ' -f2 /proc/mounts | { grep -E "^$state/(data|exec|state)(/|\$)" || true; } | sort -r | xargs -r umount
  find /sys/fs/cgroup -depth -type d \( -name "$cgroup" -o -path "*/$cgroup/*" \) -delete || true
}

choose_engine
case ${1:-} in
  up)
    up >&2
    print_exports
    ;;
  act) run_act "${@:2}" ;;
  action-base) action_base ;;
  stop) stop ;;
  *)
    echo "usage: engine.sh up | act [ARGS] | action-base | stop" >&2
    exit 2
    ;;
esac
