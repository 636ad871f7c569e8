# `faltung bench`, and the default problems that `faltung tune` shares with it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(faltung_bench STATIC ${sources})
target_include_directories(faltung_bench PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(faltung_bench PRIVATE faltung_io CLI11::CLI11 PkgConfig::highway PkgConfig::gmp)
target_compile_options(faltung_bench PRIVATE $<$<CONFIG:Release>:-O1>)
# At -O1 the values of its timed loops would lie in memory.
set_source_files_properties(rates_cpu.cpp PROPERTIES COMPILE_OPTIONS -O2)
