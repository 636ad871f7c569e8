file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(nussbaumer_tests ${sources})
target_include_directories(nussbaumer_tests PRIVATE ..)
target_link_libraries(nussbaumer_tests PRIVATE faltung_test_support faltung_internal PkgConfig::highway
                                               GTest::gtest_main)
add_test(NAME nussbaumer COMMAND nussbaumer_tests)
