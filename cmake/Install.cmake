# Installs the command, the shared library, its headers and pkg-config file, and the manual.

install(TARGETS keyproof keyproof_shared)
install(DIRECTORY include/keyproof TYPE INCLUDE)
keyproof_install_manual(${CMAKE_INSTALL_DATAROOTDIR})

# Its paths start from the file itself, so that they hold under any prefix.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/keyproof.pc.in keyproof.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/keyproof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# xxHash is compiled in.
install(FILES /usr/share/doc/libxxhash-dev/copyright
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/xxhash OPTIONAL)

install(TARGETS ${KEYPROOF_MODULES} DESTINATION ${CMAKE_INSTALL_LIBDIR}/keyproof)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(keyproof PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib}/keyproof)
set_target_properties(keyproof_shared PROPERTIES INSTALL_RPATH $ORIGIN/keyproof)

if(DUCKDB_FETCHED_LIBRARY)
  # Beside its module, so that it never shadows a DuckDB that is installed later.
  install(FILES ${DUCKDB_FETCHED_LIBRARY} DESTINATION ${CMAKE_INSTALL_LIBDIR}/keyproof)
  install(FILES ${DUCKDB_FETCHED_LICENSE} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/duckdb)
else()
  set_target_properties(keyproof keyproof_shared ${KEYPROOF_MODULES}
    PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
