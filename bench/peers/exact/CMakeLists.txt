# The peers of `faltung bench exact`, as a program of their own. This is no part of faltung's build.
cmake_minimum_required(VERSION 3.25)
project(exact_peers LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-O2)

find_package(Threads REQUIRED)
find_library(GMP gmp REQUIRED)
find_library(NTL ntl REQUIRED)

add_executable(time_exact_peer peers.cpp)
target_link_libraries(time_exact_peer PRIVATE ${NTL} ${GMP} Threads::Threads)
