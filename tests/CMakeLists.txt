find_package(GTest REQUIRED)

# Parsing GoogleTest is a third of compiling a test. A compiler cache saves more than that, and cannot keep what
# uses a precompiled header.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_executable(faltung_precompiled ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(faltung_precompiled PRIVATE GTest::gtest_main)
  target_compile_options(faltung_precompiled PRIVATE $<$<CONFIG:Release>:-O1>)
  target_precompile_headers(faltung_precompiled PRIVATE <algorithm> <cmath> <complex> <filesystem> <functional>
                            <numeric> <random> <span> <gtest/gtest.h>)
endif()

# Each folder with a CMakeLists.txt holds one test program, or a library that the programs share.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})

  get_directory_property(programs DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER programs INCLUDE REGEX "_tests$")
  foreach(program IN LISTS programs)
    # Their time goes to the library and the oracles, which keep their own flags.
    target_compile_options(${program} PRIVATE $<$<CONFIG:Release>:-O1>)
    if(TARGET faltung_precompiled)
      target_precompile_headers(${program} REUSE_FROM faltung_precompiled)
    endif()
  endforeach()
endforeach()
