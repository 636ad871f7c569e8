# conda-forge's GCC with glibc 2.28, and the libraries of scripts/wheel-libraries. Both lie under FALTUNG_WHEEL_DIR.
set(tools $ENV{FALTUNG_WHEEL_DIR}/tools)
set(triplet x86_64-conda-linux-gnu)

set(CMAKE_C_COMPILER ${tools}/bin/${triplet}-gcc)
set(CMAKE_CXX_COMPILER ${tools}/bin/${triplet}-g++)
set(CMAKE_ASM_NASM_COMPILER ${tools}/bin/nasm)
set(CMAKE_SYSROOT ${tools}/${triplet}/sysroot)
set(CMAKE_PREFIX_PATH $ENV{FALTUNG_WHEEL_DIR}/libraries)
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_PREFIX_PATH}/lib/pkgconfig)
set(PKG_CONFIG_ARGN --static)

# The C++ library of a system with glibc 2.28 is too old for C++20. libgcc stays the system's, because glibc unwinds
# an ending thread with that one.
add_link_options(-static-libstdc++ LINKER:--as-needed,--gc-sections,--exclude-libs,ALL,-z,relro,-z,now)
# oneTBB and zstd have weak references, which would bind to another package's copies of them.
add_link_options(LINKER:-z,nodynamic-undefined-weak)
