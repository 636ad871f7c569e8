# shellcheck shell=bash
# What the scripts share. Sourcing it sets $root, the project's folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so install the equivalents of these yourself: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

install_build_packages() {
  install_packages g++ cmake ninja-build pkg-config libhwy-dev libtbb-dev libfmt-dev nlohmann-json3-dev \
    libcli11-dev libxxhash-dev libtiff-dev libspng-dev zlib1g-dev libcfitsio-dev libexpat1-dev libbz2-dev \
    libgmp-dev libssl-dev libgtest-dev opencl-c-headers ocl-icd-opencl-dev
}

# Installs the pinned Python packages of requirements/$1.txt into .venv.
install_python_packages() {
  install_packages python3 python3-venv
  [[ -x $root/.venv/bin/pip ]] || python3 -m venv "$root/.venv"
  "$root/.venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$root/requirements/$1.txt"
}

# Adds the Python module to the folder that scripts/build has configured. .venv must have nanobind.
enable_python_module() {
  install_packages python3-dev
  cmake -S "$root" -B "$root/build" --log-level=WARNING -DFALTUNG_BUILD_PYTHON=ON \
    -DPython_EXECUTABLE="$root/.venv/bin/python"
}

# Sets $scratch to a folder that goes when the script ends, and keeps faltung's compiled kernels and wisdom there.
# PoCL's own cache, which it keys by a kernel's text, is kept: compiling is most of the tests' time.
use_private_caches() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  export FALTUNG_CACHE_DIR=$scratch/faltung
  export POCL_CACHE_DIR=${POCL_CACHE_DIR:-${XDG_CACHE_HOME:-${HOME:-$scratch}/.cache}/pocl/faltung-tests}
}

# Makes the library $1 the only OpenCL driver. Debian's loader obeys the first variable, NVIDIA's the second.
use_opencl_driver() {
  mkdir -p "$scratch/vendors"
  echo "$1" >"$scratch/vendors/only.icd"
  export OCL_ICD_VENDORS=$scratch/vendors OCL_ICD_FILENAMES=$1
}
