# Sourced by the other scripts: goes to the checkout's root, and offers the set-up that they share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs Debian packages if that is possible here, saying so. KEMGEN_NO_INSTALL=1 forbids it.
apt_install() {
    local sudo=()
    [ -z "${KEMGEN_NO_INSTALL:-}" ] && command -v apt-get >/dev/null || return 1
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || return 1
        sudo=(sudo)
    fi
    echo "Installing $* with apt-get (KEMGEN_NO_INSTALL=1 skips this)."
    "${sudo[@]}" apt-get -qq update || true # one unreachable source must not stop the others
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# conda_install FOLDER PACKAGE VERSION SIZE installs from conda-forge into that folder of kemgen's
# cache, where the tests look, unless it is there.
conda_install() {
    local prefix=${KEMGEN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kemgen}/$1 package=$2 version=$3
    compgen -G "$prefix/conda-meta/$package-$version-*.json" >/dev/null && return
    if [ -n "${KEMGEN_NO_INSTALL:-}" ]; then
        echo "$package $version is not in $prefix, and KEMGEN_NO_INSTALL forbids installing it." >&2
        exit 2
    fi
    if ! command -v micromamba >/dev/null; then
        echo "The tests need $package, which micromamba installs. Put micromamba on PATH." >&2
        exit 2
    fi
    echo "Installing $package $version ($4) from conda-forge into $prefix."
    micromamba create --quiet --yes --prefix "$prefix" \
        --override-channels --channel conda-forge "$package=$version"
}

# Makes .venv with kemgen and the given extras, unless it is up to date, and puts it on PATH.
use_venv() {
    local python=${PYTHON:-python3} stamp=".venv/installed-${1:-plain}"
    if ! cmp -s pyproject.toml "$stamp"; then
        if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            echo "kemgen needs Python 3.11 or later; set PYTHON to one." >&2
            exit 2
        fi
        "$python" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
        echo "Installing kemgen and its Python packages into .venv."
        "$python" -m venv .venv
        .venv/bin/python -m pip install --quiet --disable-pip-version-check -e ".${1:+[$1]}"
        cp pyproject.toml "$stamp"
    fi
    PATH="$PWD/.venv/bin:$PATH"
}
