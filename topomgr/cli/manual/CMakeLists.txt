# The man page and the shells' completion are written from the commands' own definitions, so they cannot drift.
add_executable(topomgr-write-manual main.cpp completion.cpp man_page.cpp)
topomgr_target_defaults(topomgr-write-manual)
topomgr_compile_by_folder(topomgr-write-manual)
topomgr_optimise_lightly(topomgr-write-manual)
target_link_libraries(topomgr-write-manual PRIVATE topomgr-commands)
set_target_properties(topomgr-write-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# write_manual(TEMPLATE NAME FOLDER...): makes manual/NAME in the build tree, and installs it in each folder.
function(write_manual template name)
    set(file ${PROJECT_BINARY_DIR}/manual/${name})
    add_custom_command(OUTPUT ${file} COMMAND topomgr-write-manual ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${file}
                       DEPENDS topomgr-write-manual ${template} VERBATIM)
    target_sources(topomgr-manual PRIVATE ${file})
    foreach(folder IN LISTS ARGN)
        install(FILES ${file} DESTINATION ${folder})
    endforeach()
endfunction()

add_custom_target(topomgr-manual ALL)
set(share ${CMAKE_INSTALL_DATADIR})
write_manual(topomgr.1.in topomgr.1 ${CMAKE_INSTALL_MANDIR}/man1)
write_manual(topomgr.bash.in topomgr ${share}/bash-completion/completions)
write_manual(topomgr.fish.in topomgr.fish ${share}/fish/vendor_completions.d)
# Below /usr, Debian's zsh looks only in the second.
write_manual(topomgr.zsh.in _topomgr ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
