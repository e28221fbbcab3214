# shellcheck shell=bash
# What the other scripts share. They source it, which also takes them to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the Debian packages that are missing.
need_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *' installed' ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure PRESET [CMAKE ARGUMENTS]...
configure() {
  need_packages ninja-build pkgconf libc6-dev liblz4-dev libhwy-dev libsimdjson-dev libxxhash-dev libcli11-dev nlohmann-json3-dev \
    librocksdb-dev
  cmake --preset "$@" --log-level=WARNING >/dev/null
}

configure_with_tests() {
  need_packages libgtest-dev libgmock-dev graphviz
  configure "$1" -DWEIR_BUILD_TESTS=ON
}

# build PRESET [TARGET]...
build() {
  cmake --build --preset "$1" --parallel "$(nproc)" --target "${@:2}"
}
