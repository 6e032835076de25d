/* Where Kymo is installed, for a connector that may have been copied or linked into a program. */
#pragma once

/* The installation's lib folder: the connector's own, or else under KYMO_HOME, where the program's
 * build found it, or beside the kymo on PATH. */
const char *home_library_directory(void);
