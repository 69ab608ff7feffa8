# `cmake --install`, and `cpack` for a .deb. The manuals are printed by the program, from the tables that it parses with.
include(GNUInstallDirs)
install(TARGETS perfexp perfexp-server perfexp-load)

set(manuals "")
# perfexp_manual(WHAT FILE DESTINATION) installs the output of `perfexp manual WHAT`.
macro(perfexp_manual what file destination)
  set(output ${PROJECT_BINARY_DIR}/manual/${file})
  add_custom_command(OUTPUT ${output} COMMAND perfexp manual ${what} -o ${output} DEPENDS perfexp VERBATIM)
  install(FILES ${output} DESTINATION ${destination})
  list(APPEND manuals ${output})
endmacro()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
perfexp_manual(perfexp.1 perfexp.1 ${CMAKE_INSTALL_MANDIR}/man1)
perfexp_manual(perfexp-matrix.5 perfexp-matrix.5 ${CMAKE_INSTALL_MANDIR}/man5)
perfexp_manual(bash perfexp ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
perfexp_manual(fish perfexp.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
perfexp_manual(schema matrix.schema.json ${CMAKE_INSTALL_DATADIR}/perfexp)
perfexp_manual(zsh _perfexp ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
# Debian's zsh looks in site-functions only below /usr/local.
install(FILES ${output} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
add_custom_target(manuals ALL DEPENDS ${manuals})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The perfexp maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs combinations of tunings and builds on real hosts over SSH, and says\nwhat each is worth, which of them interact, and in which order to make them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The lab needs an sshd, but Debian opens port 22 when it installs one, so it must be possible to decline that.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openssh-client, iproute2, gcc | c-compiler, libc6-dev")
# Left to itself, apt meets the need for OpenBLAS with the threaded one.
if(BLAS_LIBRARY MATCHES "openblas-serial")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libopenblas0-serial")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openssh-server, nftables, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, linux-perf, ethtool, qemu-system-x86, mmdebstrap")
include(CPack)
