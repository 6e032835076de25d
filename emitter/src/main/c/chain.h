/* Opens the tools that run beside Kymo. Lists have ';' between their entries, as Kokkos's does. */
#pragma once

/* Those after Kymo in the list from which Kokkos loads it. */
void chain_load_listed(void);

/* Passes over what is loaded already. The list may be NULL. */
void chain_load(const char *list);
