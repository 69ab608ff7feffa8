pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(BATS bats REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# A test program can reach every module; the linker takes only what it uses.
function(perfexp_test_program name source)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE run validate report studies ${PERFEXP_SERVER_LIBRARIES}
                                        PkgConfig::CMOCKA PkgConfig::JANSSON PkgConfig::SQLITE pthread)
endfunction()

# unit/MODULE/NAME.c is the cmocka test unit.MODULE.NAME.
file(GLOB_RECURSE units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*.c)
foreach(source IN LISTS units)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "." name ${name})
  perfexp_test_program(${name} ${source})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS fast TIMEOUT 300)
endforeach()

# programs/NAME.c is a program that end-to-end tests run, as $BUILD/tests/NAME.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  perfexp_test_program(${name} ${source})
endforeach()

# e2e/NAME.bats and slow/NAME.bats drive the built programs as a user does.
function(perfexp_bats folder label timeout)
  file(GLOB suites CONFIGURE_DEPENDS ${folder}/*.bats)
  foreach(suite IN LISTS suites)
    get_filename_component(name ${suite} NAME_WE)
    add_test(NAME ${folder}.${name} COMMAND ${BATS} --tap --timing --print-output-on-failure ${suite})
    set_tests_properties(${folder}.${name} PROPERTIES LABELS ${label} TIMEOUT ${timeout} COST 1
                                                      ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
  endforeach()
endfunction()
perfexp_bats(e2e fast 900)
perfexp_bats(slow slow 14400)
# ctest starts the costliest first, so that no long suite is left to run alone at the end.
set_tests_properties(e2e.services e2e.torture e2e.guides e2e.load_tools e2e.first_run e2e.true_numbers unit.remote.process
                     PROPERTIES COST 2)
