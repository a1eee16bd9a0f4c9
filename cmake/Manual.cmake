# Writes the man page and the shells' completions into manual/, from the command's table of flags.

file(GLOB manual_sources CONFIGURE_DEPENDS scripts/manual/*.c)
add_executable(write_manual ${manual_sources} src/cli/flags.c src/cli/help.c)
target_include_directories(write_manual PRIVATE src)
target_link_libraries(write_manual PRIVATE keyproof_static)
target_compile_definitions(write_manual PRIVATE KEYPROOF_VERSION="${PROJECT_VERSION}")

set(manual_folder ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${manual_folder})
set(manual_files keyproof.1 keyproof.bash _keyproof keyproof.fish)
list(TRANSFORM manual_files PREPEND ${manual_folder}/)
add_custom_command(OUTPUT ${manual_files} COMMAND write_manual DEPENDS write_manual
  WORKING_DIRECTORY ${manual_folder})
add_custom_target(manual ALL DEPENDS ${manual_files})

function(keyproof_install_manual share)
  install(FILES ${manual_folder}/keyproof.1 DESTINATION ${share}/man/man1)
  install(FILES ${manual_folder}/keyproof.bash DESTINATION ${share}/bash-completion/completions
    RENAME keyproof)
  # Under /usr, Debian's zsh reads only the second.
  install(FILES ${manual_folder}/_keyproof DESTINATION ${share}/zsh/site-functions)
  install(FILES ${manual_folder}/_keyproof DESTINATION ${share}/zsh/vendor-completions)
  install(FILES ${manual_folder}/keyproof.fish DESTINATION ${share}/fish/vendor_completions.d)
endfunction()
