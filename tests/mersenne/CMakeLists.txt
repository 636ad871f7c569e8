file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mersenne_tests ${sources})
target_link_libraries(mersenne_tests PRIVATE faltung_test_support faltung_internal PkgConfig::gmp
                      PkgConfig::highway PkgConfig::crypto GTest::gtest_main)
set_source_files_properties(pace_test.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/bench)
add_test(NAME mersenne COMMAND mersenne_tests)
set_source_files_properties(checkpoints_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            FALTUNG_MERSENNE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
set_source_files_properties(residues_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            FALTUNG_RESIDUES="${CMAKE_CURRENT_SOURCE_DIR}/residues.tsv")
set_tests_properties(mersenne PROPERTIES COST 300)
