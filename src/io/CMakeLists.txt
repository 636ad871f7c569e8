find_package(PkgConfig REQUIRED)
pkg_check_modules(formats REQUIRED IMPORTED_TARGET GLOBAL libtiff-4>=4.5 spng>=0.7 cfitsio expat zlib)
find_package(BZip2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(faltung_io STATIC ${sources})
target_link_libraries(faltung_io PUBLIC faltung_internal PRIVATE PkgConfig::formats BZip2::BZip2 PkgConfig::gmp)
# A file's scaled values must not depend on whether the compiler fuses a product with a sum.
target_compile_options(faltung_io PRIVATE -ffp-contract=off)
