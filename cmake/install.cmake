install(TARGETS accelup)
install(DIRECTORY schemas deploy DESTINATION share/accelup USE_SOURCE_PERMISSIONS)
install(FILES LICENSE README.md README.zh-CN.md DESTINATION share/doc/accelup)
install(DIRECTORY docs DESTINATION share/doc/accelup)
install(FILES data/completions/accelup.bash DESTINATION share/bash-completion/completions
        RENAME accelup)
install(FILES data/completions/accelup.zsh DESTINATION share/zsh/site-functions RENAME _accelup)
install(FILES data/completions/accelup.fish DESTINATION share/fish/vendor_completions.d)

if(NOT CMAKE_CROSSCOMPILING)
  foreach(language en zh)
    set(page ${PROJECT_BINARY_DIR}/accelup.${language}.1)
    install(CODE "execute_process(COMMAND \"$<TARGET_FILE:accelup>\" man --lang ${language}
                                  OUTPUT_FILE \"${page}\" COMMAND_ERROR_IS_FATAL ANY)")
  endforeach()
  install(FILES ${PROJECT_BINARY_DIR}/accelup.en.1 DESTINATION share/man/man1 RENAME accelup.1)
  install(FILES ${PROJECT_BINARY_DIR}/accelup.zh.1 DESTINATION share/man/zh_CN/man1 RENAME accelup.1)
endif()
