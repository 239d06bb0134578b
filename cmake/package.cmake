# `cmake --install`, and a Debian package from `cpack`.
include(GNUInstallDirs)

install(TARGETS kith)

# GCC 16's runtime is newer than Debian's, so the package has a copy that only Kith loads.
set(runtime_folder lib/kith)
set_target_properties(kith PROPERTIES
  INSTALL_RPATH $ORIGIN/../${runtime_folder} INSTALL_REMOVE_ENVIRONMENT_RPATH ON)
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${path} path)
  install(FILES ${path} DESTINATION ${runtime_folder} RENAME ${library})
endforeach()

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY proto/kith DESTINATION ${CMAKE_INSTALL_DATADIR}/kith/proto)

set(shells bash fish zsh)
set(scripts bash-completion/completions/kith fish/vendor_completions.d/kith.fish zsh/vendor-completions/_kith)
foreach(shell script IN ZIP_LISTS shells scripts)
  add_custom_command(TARGET kith POST_BUILD COMMAND kith completion ${shell} > completion.${shell})
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET script FILENAME name)
  install(FILES ${CMAKE_BINARY_DIR}/completion.${shell}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Kith maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Kith reads friendship and profile events from Kafka or files, and publishes each change.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
