file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(exact_tests ${sources})
target_link_libraries(exact_tests PRIVATE faltung_test_support faltung_internal PkgConfig::gmp PkgConfig::highway
                      GTest::gtest_main)
add_test(NAME exact COMMAND exact_tests)
set_tests_properties(exact PROPERTIES COST 200)
