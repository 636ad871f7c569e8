file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cuda_setup_tests ${sources})
target_link_libraries(cuda_setup_tests PRIVATE faltung_test_support faltung_internal GTest::gtest_main
                      ${CMAKE_DL_LIBS})
target_link_options(cuda_setup_tests PRIVATE LINKER:--wrap=dlopen,--wrap=dlsym)
add_test(NAME cuda_setup COMMAND cuda_setup_tests)
