# Installs the shared library, the headers, the program, and package files that name no absolute path.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS faltung_shared EXPORT faltung INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/faltung TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(FALTUNG_BUILD_PROGRAM)
  install(TARGETS faltung_program)
endif()

# A user of the shared library needs no other package, so the exported target is the whole configuration.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/faltung)
install(EXPORT faltung NAMESPACE faltung:: FILE faltungConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(faltungConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/faltungConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/faltung.pc.in faltung.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/faltung.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
