# Each tests/unit/test_*.c is one cmocka program.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_custom_target(unit_tests)
file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/test_*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  # test_api sees only what a user of the library sees.
  target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA
    $<IF:$<STREQUAL:${name},test_api>,keyproof_shared,keyproof_static>)
  add_test(NAME ${name} COMMAND ${name})
  add_dependencies(unit_tests ${name})
endforeach()

foreach(name malloc calloc reallocarray aligned_alloc strdup vasprintf mmap write pread)
  target_link_options(test_faults_duckdb PRIVATE LINKER:--wrap=${name})
endforeach()

add_executable(function_reference scripts/function_reference.c)
target_link_libraries(function_reference PRIVATE keyproof_static)
add_dependencies(unit_tests function_reference)
add_test(NAME function_reference_is_current
  COMMAND sh -c "$<TARGET_FILE:function_reference> | diff ${PROJECT_SOURCE_DIR}/docs/functions.md -")
