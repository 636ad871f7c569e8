file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_library(faltung_fuzz_targets STATIC target.cpp images.cpp tiff_files.cpp ${sources})
target_include_directories(faltung_fuzz_targets PUBLIC ..)
target_link_libraries(faltung_fuzz_targets PUBLIC faltung_io PRIVATE PkgConfig::formats PkgConfig::gmp)
target_compile_options(faltung_fuzz_targets PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(fuzz_tests replay_test.cpp)
target_link_libraries(fuzz_tests PRIVATE faltung_fuzz_targets GTest::gtest_main)
target_compile_definitions(fuzz_tests PRIVATE FINDINGS="${CMAKE_CURRENT_SOURCE_DIR}/findings")
add_test(NAME fuzz COMMAND fuzz_tests)

option(FALTUNG_BUILD_FUZZER "Build the fuzzer, which needs Clang and its address sanitizer" OFF)
if(FALTUNG_BUILD_FUZZER)
  # Only code near a parser reports its coverage, which would slow the arithmetic down many times.
  file(GLOB near_parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/mersenne/*.cpp ${PROJECT_SOURCE_DIR}/src/plan/*.cpp)
  set_property(SOURCE ${near_parsers} TARGET_DIRECTORY faltung APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  target_compile_options(faltung_io PRIVATE -fsanitize=fuzzer-no-link)

  add_executable(fuzzer fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # Compiled but not linked, so that the linters see it.
  add_library(fuzzer OBJECT fuzzer.cpp)
endif()
target_link_libraries(fuzzer PRIVATE faltung_fuzz_targets)
