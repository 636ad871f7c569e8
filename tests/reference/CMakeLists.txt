find_package(fmt REQUIRED)
add_library(faltung_reference STATIC convolution.cpp error_bound.cpp fourier.cpp tensor.cpp)
target_include_directories(faltung_reference PUBLIC ..)
target_link_libraries(faltung_reference PUBLIC faltung PRIVATE fmt::fmt)

add_executable(reference_tests fourier_test.cpp reference_test.cpp)
target_link_libraries(reference_tests PRIVATE faltung_reference GTest::gtest_main)
add_test(NAME reference COMMAND reference_tests)
