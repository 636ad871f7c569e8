find_package(fmt REQUIRED)
add_library(faltung_reference STATIC convolution.cpp error_bound.cpp fourier.cpp tensor.cpp windows.cpp)
target_include_directories(faltung_reference PUBLIC ..)
target_link_libraries(faltung_reference PUBLIC faltung PRIVATE fmt::fmt)
# At -O2 its loops are not vectorised, and they are most of the time of the tests on hard data.
set_source_files_properties(windows.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

add_executable(reference_tests fourier_test.cpp reference_test.cpp)
target_link_libraries(reference_tests PRIVATE faltung_reference GTest::gtest_main)
add_test(NAME reference COMMAND reference_tests)
