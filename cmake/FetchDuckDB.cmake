# Fetches DuckDB's header and library into .deps/, from the npm packages that its makers publish.
# The library's package has no header; the C API is stable, so an earlier release's serves.

set(duckdb_header_package duckdb@1.4.4)
set(duckdb_header_sha256 5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed)

set(duckdb_Linux_x86_64_package @duckdb/node-bindings-linux-x64@1.5.5-r.5)
set(duckdb_Linux_x86_64_sha256 86d2bda909785550e8a14a57a8a4584827aff0e268d8f1a58c3fd48559f7020e)

set(duckdb_Linux_aarch64_package @duckdb/node-bindings-linux-arm64@1.5.5-r.5)
set(duckdb_Linux_aarch64_sha256 3b85f3ea438f7dc3691d7b5e6e4222ffe9127fd17885f96ca72e0c99925c348e)

# Takes one file out of a package, unless an earlier build did, and gives its path.
function(fetch_from_npm package sha256 member result)
  string(MAKE_C_IDENTIFIER ${package} name)
  string(REGEX REPLACE "^_" "" name ${name})
  set(folder ${PROJECT_SOURCE_DIR}/.deps/${name})
  cmake_path(GET member FILENAME file)
  set(${result} ${folder}/${file} PARENT_SCOPE)

  file(LOCK ${folder} DIRECTORY GUARD FUNCTION) # build folders share .deps/
  if(EXISTS ${folder}/${file})
    return()
  endif()

  message(NOTICE "Fetching ${file} from ${package}")
  set(scratch ${folder}/download)
  file(MAKE_DIRECTORY ${scratch})
  execute_process(COMMAND npm pack --loglevel=error ${package} WORKING_DIRECTORY ${scratch}
    OUTPUT_VARIABLE tarball OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR "`npm pack ${package}` failed (${failure}). Check npm and the network, "
                        "or install DuckDB 1.5 or later (duckdb.h and libduckdb.so).")
  endif()
  file(SHA256 ${scratch}/${tarball} actual)
  if(NOT actual STREQUAL sha256)
    message(FATAL_ERROR "${scratch}/${tarball} has SHA-256 ${actual}, not the pinned ${sha256}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${scratch}/${tarball} DESTINATION ${scratch} PATTERNS ${member})
  file(RENAME ${scratch}/${member} ${folder}/${file})
  file(REMOVE_RECURSE ${scratch})
endfunction()

function(fetch_duckdb include_dir_result library_result license_result)
  set(platform ${CMAKE_SYSTEM_NAME}_${CMAKE_SYSTEM_PROCESSOR})
  if(NOT duckdb_${platform}_package)
    message(FATAL_ERROR "No DuckDB is pinned for ${platform}. Install DuckDB 1.5 or later.")
  endif()
  fetch_from_npm(${duckdb_header_package} ${duckdb_header_sha256}
                 package/src/duckdb/src/include/duckdb.h header)
  fetch_from_npm(${duckdb_${platform}_package} ${duckdb_${platform}_sha256}
                 package/libduckdb.so library)
  fetch_from_npm(${duckdb_${platform}_package} ${duckdb_${platform}_sha256} package/LICENSE license)
  set(${license_result} ${license} PARENT_SCOPE)
  cmake_path(GET header PARENT_PATH include_dir)
  set(${include_dir_result} ${include_dir} PARENT_SCOPE)
  set(${library_result} ${library} PARENT_SCOPE)
endfunction()
