/* Kymo, linked into a program. Link libkymo.a with -pthread -ldl; no Kokkos is needed to build.
 *
 *   Kokkos::Tools::Experimental::set_callbacks(kymo::get_event_set("summary=s.json"));
 *   Kokkos::initialize(argc, argv);
 *
 * Call these functions on one thread, before Kokkos::initialize. None throws or ends the program:
 * a mistake is told on stderr. */
#ifndef KYMO_H
#define KYMO_H

#ifdef __cplusplus
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#endif

/* Has the layout of Kokkos's EventSet since 3.4. In C++ it converts to that type. */
typedef struct kymo_event_set {
  void (*callbacks[275])(void);

#ifdef __cplusplus
  template <class EventSet,
            class = typename std::enable_if<sizeof(EventSet) == sizeof(callbacks)>::type>
  operator EventSet() const {
    EventSet set;
    std::memcpy(&set, callbacks, sizeof set);
    return set;
  }
#endif
} kymo_event_set;

#ifdef __cplusplus
extern "C" {
#endif

/* Kymo's callbacks. The configuration is NULL, options such as "--summary s.json", or a string such
 * as "timer,kafka(broker=h:9092)". */
kymo_event_set kymo_get_event_set(const char *configuration);

/* Makes a tool's callbacks, when the tool is activated. */
typedef kymo_event_set (*kymo_tool_factory)(const char *configuration, void *context);

/* Adds a tool to the bundle, which starts with "kymo" in it. Returns 0, or -1 if it is refused. */
int kymo_bundle_register(const char *name, kymo_tool_factory factory, void *context);

/* Callbacks that reach all the tools named, as in "kymo,mine". Each is given the configuration.
 * With no name they are empty, and Kokkos runs as without a tool. Call it once. */
kymo_event_set kymo_bundle_activate(const char *names, const char *configuration);

/* Where to look for the installation if KYMO_HOME is not set. The CMake package defines it. */
#ifdef KYMO_DEFAULT_HOME
__attribute__((weak, used)) char kymo_default_home[] = KYMO_DEFAULT_HOME;
#endif

#ifdef __cplusplus
}

namespace kymo {

inline kymo_event_set get_event_set(const std::string &configuration = "") {
  return kymo_get_event_set(configuration.c_str());
}

/* `factory` takes the configuration as a const char *, and returns a Kokkos EventSet. */
template <class Factory> bool register_tool(const std::string &name, Factory factory) {
  kymo_tool_factory make = [](const char *configuration, void *context) {
    auto made = (*static_cast<Factory *>(context))(configuration);
    kymo_event_set set;
    static_assert(sizeof made == sizeof set, "a factory returns a Kokkos EventSet");
    std::memcpy(set.callbacks, &made, sizeof set);
    return set;
  };
  return kymo_bundle_register(name.c_str(), make, new Factory(std::move(factory))) == 0;
}

inline kymo_event_set activate(const std::string &names, const std::string &configuration = "") {
  return kymo_bundle_activate(names.c_str(), configuration.c_str());
}

} // namespace kymo
#endif

#endif
