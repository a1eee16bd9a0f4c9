cmake_minimum_required(VERSION 3.20)
if(SKBUILD)
  # pip hides prompts, so anyone but root is told what to install.
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/scripts/install-packages --no-sudo build
    COMMAND_ERROR_IS_FATAL ANY)
endif()
project(keyproof VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Proves that a key is unique, or shows which rows break it")

option(KEYPROOF_TESTS "Build the unit tests" ON)
option(KEYPROOF_WERROR "Treat warnings as errors" OFF)
set(KEYPROOF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address;undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# No -march: one binary serves every processor, and picks its SIMD code when it runs.
add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${KEYPROOF_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE XXH_INLINE_ALL=)
include_directories(include)
# -Og -g1 compiles in half the time of -O1 -g, and reports still have their lines.
foreach(sanitizer IN LISTS KEYPROOF_SANITIZE)
  add_compile_options(-fsanitize=${sanitizer} -fno-sanitize-recover=all -fno-omit-frame-pointer
                      -Og -g1 -UNDEBUG)
  # The tests start thousands of processes, and relocating takes a fifth of each one's time.
  add_link_options(-fsanitize=${sanitizer} $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endforeach()

include(GNUInstallDirs)
include(cmake/DuckDB.cmake)
include(cmake/Embed.cmake)
include(cmake/OnDemand.cmake)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  jansson yaml-0.1 libpcre2-8 icu-uc nettle gmp libisal libzstd liblz4
  libbrotlidec liblzma expat serd-0 sqlite3)
find_package(BZip2 REQUIRED)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(POSTGRES REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(XXHASH REQUIRED libxxhash)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.c src/server/*.c)
list(REMOVE_ITEM library_sources ${command_sources})

# Compiled once, for both the static and the shared library.
add_library(keyproof_objects OBJECT ${library_sources})
set_target_properties(keyproof_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(keyproof_objects PRIVATE KEYPROOF_VERSION="${PROJECT_VERSION}")
target_include_directories(keyproof_objects PUBLIC src)
target_include_directories(keyproof_objects SYSTEM PUBLIC ${XXHASH_INCLUDE_DIRS})
target_link_libraries(keyproof_objects PUBLIC PkgConfig::LIBRARIES BZip2::BZip2 Threads::Threads m dl)
keyproof_embed(keyproof_objects kp_report_css web/style/palette.css src/report/html.css)
keyproof_embed(keyproof_objects kp_spark_driver python/keyproof/_spark_driver.py)
keyproof_on_demand(duckdb duckdb_ keyproof_objects DuckDB::DuckDB)
keyproof_on_demand(postgres PQ keyproof_objects PkgConfig::POSTGRES)
keyproof_on_demand(zip zip_ keyproof_objects PkgConfig::ZIP)
keyproof_on_demand(curl curl_ keyproof_objects PkgConfig::CURL)
set(library_parts keyproof_objects curl_stubs duckdb_stubs postgres_stubs zip_stubs)

add_library(keyproof_static STATIC)
target_link_libraries(keyproof_static PUBLIC ${library_parts})
set_target_properties(keyproof_static PROPERTIES OUTPUT_NAME keyproof)

add_library(keyproof_shared SHARED)
target_link_libraries(keyproof_shared PRIVATE ${library_parts})
set_target_properties(keyproof_shared PROPERTIES
  OUTPUT_NAME keyproof VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_library(command_objects OBJECT ${command_sources})
target_link_libraries(command_objects PUBLIC keyproof_objects)
keyproof_on_demand(http MHD_ command_objects PkgConfig::HTTP)

add_executable(keyproof)
target_link_libraries(keyproof PRIVATE command_objects keyproof_static http_stubs)
keyproof_embed(keyproof srv_openapi_yaml src/server/openapi.yaml)
keyproof_embed_folder(keyproof srv_page_files web *.html *.css *.js *.svg)

include(cmake/Manual.cmake)
include(cmake/Python.cmake)
if(SKBUILD)
  include(cmake/InstallWheel.cmake)
else()
  include(cmake/Install.cmake)
  include(cmake/Package.cmake)
endif()

if(KEYPROOF_TESTS)
  enable_testing()
  include(cmake/UnitTests.cmake)
  file(GLOB seeds CONFIGURE_DEPENDS tests/fuzz/seeds/*.py)
  foreach(seed IN LISTS seeds)
    cmake_path(GET seed STEM name)
    add_executable(mutate_${name} tests/fuzz/${name}.c tests/fuzz/mutate.c)
    target_link_libraries(mutate_${name} PRIVATE keyproof_static)
    add_dependencies(unit_tests mutate_${name})
    add_test(NAME mutate_${name} COMMAND sh -c
      "python3 -B \"$0\" ${name} seeds-${name} && cd seeds-${name} && \"$1\" 60 seed-*"
      ${PROJECT_SOURCE_DIR}/tests/fuzz/write_seeds.py $<TARGET_FILE:mutate_${name}>)
  endforeach()
endif()

if("fuzzer-no-link" IN_LIST KEYPROOF_SANITIZE)
  file(GLOB targets CONFIGURE_DEPENDS tests/fuzz/*.c)
  list(FILTER targets EXCLUDE REGEX /mutate.c$)
  foreach(target IN LISTS targets)
    cmake_path(GET target STEM name)
    add_executable(fuzz_${name} tests/fuzz/${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE keyproof_static -fsanitize=fuzzer)
  endforeach()
endif()
