find_package(CLI11 REQUIRED)

add_subdirectory(${PROJECT_SOURCE_DIR}/bench/program ${PROJECT_BINARY_DIR}/bench)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(faltung_program ${sources})
set_target_properties(faltung_program PROPERTIES OUTPUT_NAME faltung)
target_include_directories(faltung_program PRIVATE .)
target_link_libraries(faltung_program PRIVATE faltung_bench faltung_io CLI11::CLI11 PkgConfig::gmp)
# Parsing flags is never the slow part, and CLI11 compiles far sooner like this.
target_compile_options(faltung_program PRIVATE $<$<CONFIG:Release>:-O1>)
