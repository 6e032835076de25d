/* Kymo's own part in each Kokkos Tools callback: it copies the facts into the ring. */
#pragma once

#include "kokkos_tools.h"

#define DECLARE_OWN(name, parameters, arguments) void own_##name parameters;
KOKKOS_CALLBACKS(DECLARE_OWN)
