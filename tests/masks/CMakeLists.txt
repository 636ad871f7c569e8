file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(masks_tests ${sources})
target_link_libraries(masks_tests PRIVATE faltung_test_support faltung_internal GTest::gtest_main)
add_test(NAME masks COMMAND masks_tests)
