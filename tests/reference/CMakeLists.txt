find_package(fmt REQUIRED)
add_library(faltung_reference STATIC convolution.cpp error_bound.cpp tensor.cpp)
target_include_directories(faltung_reference PUBLIC ..)
target_link_libraries(faltung_reference PUBLIC faltung PRIVATE fmt::fmt)
