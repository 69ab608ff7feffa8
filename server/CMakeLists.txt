# The same two programs that build.sh makes on a test host.
pkg_check_modules(URING IMPORTED_TARGET GLOBAL liburing>=2.3)
find_package(Threads REQUIRED)

# A library of everything in server/NAME but its main.c.
function(perfexp_server_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name} STATIC ${sources})
  perfexp_expose(${name} server/${name})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

perfexp_server_library(net base Threads::Threads m)
perfexp_server_library(httpd net contract)
perfexp_server_library(load net contract)
if(URING_FOUND)
  target_sources(net PRIVATE net/uring/ring.c net/uring/uring.c)
  target_link_libraries(net PRIVATE PkgConfig::URING)
else()
  target_sources(net PRIVATE net/uring/absent.c)
endif()

add_executable(perfexp-server httpd/main.c)
target_link_libraries(perfexp-server PRIVATE httpd)
add_executable(perfexp-load load/main.c)
target_link_libraries(perfexp-load PRIVATE load)
set(PERFEXP_SERVER_LIBRARIES httpd load PARENT_SCOPE)

# What build.sh reads. perfexp carries these to the hosts.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.c *.h build.sh)
foreach(name arena buffer cpus error histogram memory text units)
  list(APPEND host_sources base/${name}.c base/${name}.h)
endforeach()
foreach(name choices clock fault problems schema tree)
  list(APPEND host_sources base/${name}.h)
endforeach()
set(PERFEXP_HOST_SOURCES ${host_sources} PARENT_SCOPE)
