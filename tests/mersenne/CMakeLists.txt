file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(mersenne_tests ${sources})
target_link_libraries(mersenne_tests PRIVATE faltung_test_support faltung_internal PkgConfig::gmp
                      PkgConfig::highway PkgConfig::crypto GTest::gtest_main)
add_test(NAME mersenne COMMAND mersenne_tests)
