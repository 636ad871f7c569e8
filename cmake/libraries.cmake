# Finds what the library needs, or stops with the one command that installs all that is missing.
find_package(Threads REQUIRED)
find_package(fmt QUIET)
find_package(nlohmann_json QUIET)
find_package(TBB QUIET)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(highway QUIET IMPORTED_TARGET GLOBAL libhwy)
  pkg_check_modules(xxhash QUIET IMPORTED_TARGET GLOBAL libxxhash)
  pkg_check_modules(gmp QUIET IMPORTED_TARGET GLOBAL gmpxx)
  pkg_check_modules(crypto QUIET IMPORTED_TARGET GLOBAL libcrypto)
endif()
find_path(OPENCL_INCLUDE_DIR CL/cl.h)

set(evidence fmt_FOUND nlohmann_json_FOUND TBB_FOUND PKG_CONFIG_FOUND highway_FOUND xxhash_FOUND
             gmp_FOUND crypto_FOUND OPENCL_INCLUDE_DIR)
set(packages libfmt-dev nlohmann-json3-dev libtbb-dev pkg-config libhwy-dev libxxhash-dev libgmp-dev
             libssl-dev opencl-c-headers)
set(missing "")
foreach(found package IN ZIP_LISTS evidence packages)
  if(NOT ${found})
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "faltung needs system libraries that are missing. On Debian and Ubuntu, run\n"
                      "  sudo apt-get install${missing}")
endif()
