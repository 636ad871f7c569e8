# What pip installs beside the package's Python files: the module, the program, and the command that starts it.

# dlopen searches the run path of its caller, and these are the folders of NVIDIA's wheels for CUDA 13 and 12.
set(nvidia_folders cu13 cuda_nvrtc cufft)
list(TRANSFORM nvidia_folders REPLACE ".+" "$ORIGIN/../nvidia/\\0/lib")
set_target_properties(faltung_program faltung_python PROPERTIES INSTALL_RPATH "${nvidia_folders}"
                      INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS faltung_program faltung_python DESTINATION faltung COMPONENT python)
install(FILES python/_faltung_command.py DESTINATION . COMPONENT python)

# scripts/wheel sets this, and links the libraries in.
if(FALTUNG_BUNDLED_LICENSES)
  add_library(faltung_private_openssl OBJECT ${CMAKE_CURRENT_LIST_DIR}/private_openssl.cpp)
  target_link_libraries(faltung_private_openssl PRIVATE PkgConfig::crypto)
  target_link_libraries(faltung_program PRIVATE faltung_private_openssl)
  target_link_libraries(faltung_python PRIVATE faltung_private_openssl)
  set(licenses ${SKBUILD_METADATA_DIR}/licenses/bundled)
  install(DIRECTORY ${FALTUNG_BUNDLED_LICENSES}/ DESTINATION ${licenses} COMPONENT python)
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/NOTICE.txt DESTINATION ${licenses} COMPONENT python)
endif()
