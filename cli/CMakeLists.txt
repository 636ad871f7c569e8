find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(faltung_program ${sources})
set_target_properties(faltung_program PROPERTIES OUTPUT_NAME faltung)
target_include_directories(faltung_program PRIVATE .)
target_link_libraries(faltung_program PRIVATE faltung_io CLI11::CLI11 PkgConfig::highway PkgConfig::gmp)
# Parsing flags is never the slow part, and CLI11 compiles far sooner like this.
target_compile_options(faltung_program PRIVATE $<$<CONFIG:Release>:-O1>)
# At -O1 the values of its timed loops would lie in memory.
set_source_files_properties(bench/rates_cpu.cpp PROPERTIES COMPILE_OPTIONS -O2)
