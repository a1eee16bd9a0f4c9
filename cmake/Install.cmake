# Installs the command, the shared library and its headers.

install(TARGETS keyproof keyproof_shared)
install(DIRECTORY include/keyproof TYPE INCLUDE)

if(DUCKDB_FETCHED_LIBRARY)
  # In a folder of its own, so that it never shadows a DuckDB that is installed later.
  install(FILES ${DUCKDB_FETCHED_LIBRARY} DESTINATION ${CMAKE_INSTALL_LIBDIR}/keyproof)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(keyproof PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib}/keyproof)
  set_target_properties(keyproof_shared PROPERTIES INSTALL_RPATH $ORIGIN/keyproof)
else()
  set_target_properties(keyproof keyproof_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
