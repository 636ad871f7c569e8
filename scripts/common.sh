# shellcheck shell=bash
# What the scripts share. Sourcing it sets $root, the project's folder, and $cache, which outlives a checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-${HOME:-$root/build}/.cache}/faltung-checks

# With paths relative to the checkout, ccache serves every other one too. The sloppiness admits precompiled
# headers, and files that a clone has only just written.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 CCACHE_INODECACHE=1
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime

# Runs the command after $1 and prints its time under that name, also into the file $FALTUNG_PHASES.
phase() {
  local status=0 verdict=passed TIMEFORMAT='%0R %0U %0S' report wall user system
  report=$(mktemp)
  { time "${@:2}" 2>&3 3>&- || status=$?; } 3>&2 2>"$report"
  read -r wall user system < <(tail -n 1 "$report")
  rm "$report"
  ((status == 0)) || verdict=FAILED
  printf '== %-18s %s %5d s, %5d s of processor time\n' "$1" $verdict "$wall" $((user + system)) |
    tee -a "${FALTUNG_PHASES:-/dev/null}"
  return $status
}

# Scripts may run side by side, but their installers may not.
in_turn() { flock "$root/scripts/common.sh" "$@"; }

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
  in_turn "${as_root[@]}" apt-get update -qq
  in_turn "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    "${missing[@]}"
}

install_build_packages() {
  install_packages g++ ccache cmake ninja-build pkg-config libhwy-dev libtbb-dev libfmt-dev nlohmann-json3-dev \
    libcli11-dev libxxhash-dev libtiff-dev libspng-dev zlib1g-dev libcfitsio-dev libexpat1-dev libbz2-dev \
    libgmp-dev libssl-dev libgtest-dev opencl-c-headers ocl-icd-opencl-dev
}

# Installs the pinned Python packages of requirements/NAME.txt into .venv, for each NAME.
install_python_packages() {
  install_packages python3 python3-venv
  [[ -x $root/.venv/bin/pip ]] || python3 -m venv "$root/.venv"
  local name lists=()
  for name in "$@"; do lists+=(-r "$root/requirements/$name.txt"); done
  in_turn "$root/.venv/bin/python" -m pip install --quiet --disable-pip-version-check "${lists[@]}"
}

# Configures the folder $1 with the options after it, and with ccache where there is one.
configure() {
  local launcher
  launcher=$(command -v ccache || true)
  # The variable, unlike -G, leaves a folder that is already configured with its own generator.
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/$1" --log-level=WARNING \
    -DCMAKE_C_COMPILER_LAUNCHER="$launcher" -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" "${@:2}"
}

# Adds the Python module to the folder of scripts/build. .venv must have nanobind.
enable_python_module() {
  install_packages python3-dev
  configure build -DFALTUNG_BUILD_PYTHON=ON -DPython_EXECUTABLE="$root/.venv/bin/python"
}

# Prints the path of cmake/precompiled.hpp as Clang precompiles it with the given flags. The result holds its
# source's path, so both lie in $cache, under a hash of all that went into them.
precompile_for_clang() {
  local header=$root/cmake/precompiled.hpp clang=(clang++-22 "$@" -x c++-header) key folder
  key=$({ echo "$*" && clang++-22 --version && "${clang[@]}" -E -dD - <"$header"; } | sha256sum) || return
  folder=$cache/precompiled/${key:0:16}
  if [[ ! -e $folder/common.pch ]]; then
    mkdir -p "$folder" && cp "$header" "$folder/common.hpp" || return
    "${clang[@]}" -fpch-instantiate-templates "$folder/common.hpp" -o "$folder/common.pch" || return
  fi
  echo "$folder/common.pch"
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
