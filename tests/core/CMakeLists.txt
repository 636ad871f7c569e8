file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(core_tests ${sources})
target_link_libraries(core_tests PRIVATE faltung_internal faltung_test_support GTest::gtest_main)
add_test(NAME core COMMAND core_tests)
