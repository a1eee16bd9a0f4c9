# Defines DuckDB::DuckDB: an installed DuckDB 1.5 or later, else the makers' own build, fetched.
# Sets DUCKDB_FETCHED_LIBRARY and DUCKDB_FETCHED_LICENSE in the second case, which is a wheel's.

include(CheckSymbolExists)

find_path(DUCKDB_INCLUDE_DIR duckdb.h)
find_library(DUCKDB_LIBRARY duckdb)
if(DUCKDB_INCLUDE_DIR AND DUCKDB_LIBRARY)
  # The header states no version, so link a function that came with 1.5.
  set(CMAKE_REQUIRED_INCLUDES ${DUCKDB_INCLUDE_DIR})
  set(CMAKE_REQUIRED_LIBRARIES ${DUCKDB_LIBRARY})
  check_symbol_exists(duckdb_file_system_open duckdb.h DUCKDB_IS_RECENT)
  unset(CMAKE_REQUIRED_INCLUDES)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()

if(DUCKDB_IS_RECENT AND NOT SKBUILD)
  set(duckdb_include_dir ${DUCKDB_INCLUDE_DIR})
  set(duckdb_library ${DUCKDB_LIBRARY})
else()
  include(${CMAKE_CURRENT_LIST_DIR}/FetchDuckDB.cmake)
  fetch_duckdb(duckdb_include_dir duckdb_library DUCKDB_FETCHED_LICENSE)
  set(DUCKDB_FETCHED_LIBRARY ${duckdb_library})
endif()

# The headers of an imported target count as system headers, so our warnings skip them.
add_library(DuckDB::DuckDB SHARED IMPORTED)
set_target_properties(DuckDB::DuckDB PROPERTIES
  IMPORTED_LOCATION ${duckdb_library} INTERFACE_INCLUDE_DIRECTORIES ${duckdb_include_dir})
