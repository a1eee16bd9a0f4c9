# What pip installs beside the Python files: the command, the library, its modules and DuckDB.

set_target_properties(keyproof python_engine PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS keyproof python_engine ${KEYPROOF_MODULES} DESTINATION keyproof/native)
install(FILES python/keyproof_command.py DESTINATION .)
install(FILES ${DUCKDB_FETCHED_LIBRARY} DESTINATION keyproof/native)
install(FILES ${DUCKDB_FETCHED_LICENSE} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/duckdb)
keyproof_install_manual(${SKBUILD_DATA_DIR}/share)
