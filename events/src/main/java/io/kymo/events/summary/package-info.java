/** The merge of windows across time, ranks and nodes, from which every report is made. */
@NullMarked
package io.kymo.events.summary;

import org.jspecify.annotations.NullMarked;
