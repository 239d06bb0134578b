# `cmake --install`, and a Debian package from `cpack`.
include(GNUInstallDirs)

install(TARGETS kith)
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
