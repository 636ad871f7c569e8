find_package(GTest REQUIRED)

# Parsing GoogleTest is a third of compiling a test.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_executable(faltung_precompiled ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(faltung_precompiled PRIVATE GTest::gtest_main)
target_compile_options(faltung_precompiled PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(faltung_precompiled PRIVATE <algorithm> <cmath> <complex> <filesystem> <functional>
                          <numeric> <random> <span> <gtest/gtest.h>)

# Each folder with a CMakeLists.txt holds one test program, or a library that the programs share. CTest starts
# the tests of the highest COST first, so that no long one is left to run alone.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})

  get_directory_property(programs DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER programs INCLUDE REGEX "_tests$")
  foreach(program IN LISTS programs)
    # Their time goes to the library and the oracles, which keep their own flags.
    target_compile_options(${program} PRIVATE $<$<CONFIG:Release>:-O1>)
    target_precompile_headers(${program} REUSE_FROM faltung_precompiled)
  endforeach()
endforeach()
