file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(psf_tests ${sources})
target_link_libraries(psf_tests PRIVATE faltung_test_support faltung_internal GTest::gtest_main)
add_test(NAME psf COMMAND psf_tests)
