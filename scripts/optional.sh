# shellcheck shell=bash
# shellcheck disable=SC2154
# The large libraries whose tests skip without them. scripts/test sources this after common.sh. Each is installed
# only if FALTUNG_TEST_REQUIRE names it.

is_required() { [[ ,${FALTUNG_TEST_REQUIRE:-}, == *,$1,* ]]; }

# Lets faltung find NVRTC in NVIDIA's wheel, unless there is a toolkit.
use_nvrtc() {
  is_required nvrtc || return 0
  compgen -G "${CUDA_HOME:-/usr/local/cuda}/lib64/libnvrtc.so.1[23]" >/dev/null && return
  install_python_packages nvrtc || return
  LD_LIBRARY_PATH=$(venv_packages)/nvidia/cu13/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export LD_LIBRARY_PATH
}

venv_packages() { "$root/.venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))'; }

# Sets $python to one that has the packages of .venv and, behind them, PyTorch for the CPU. That comes from
# conda-forge, since PyPI's brings gigabytes of CUDA, and needs the C++ library that conda-forge's Python loads.
use_pytorch() {
  "$python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' && return
  local release=2.13.0 version folder
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  folder=$cache/pytorch-$release-python-$version
  if [[ ! -e $folder/complete ]]; then
    if ! is_required torch || ! command -v micromamba >/dev/null; then
      echo "PyTorch's tests cannot run: install it into .venv, or install micromamba and set" \
        "FALTUNG_TEST_REQUIRE=torch" >&2
      ! is_required torch
      return
    fi
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
      "python=$version" "pytorch-cpu=$release" || return
    touch "$folder/complete"
  fi
  "$folder/bin/python" -m venv --system-site-packages --without-pip "$scratch/python" || return
  venv_packages >"$scratch/python/lib/python$version/site-packages/faltung-tests.pth"
  python=$scratch/python/bin/python
}
