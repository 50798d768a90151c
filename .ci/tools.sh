# shellcheck shell=bash
# What the scripts in this folder share. They run from the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of some Debian packages that are missing.
debian() {
    local package missing=() sudo=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Makes a virtual environment in a folder. Debian ships the means to do so separately.
make_venv() {
    python3 -c 'import ensurepip' 2>/dev/null || debian python3-venv
    python3 -m venv "$1"
}

# shellcheck disable=SC2034 # The scripts use it.
venv=target/venv
export PIP_DISABLE_PIP_VERSION_CHECK=1
