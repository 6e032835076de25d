/** Events and summaries to Kafka through a spool, back from Kafka, and merged per job. */
@NullMarked
package io.kymo.sinks.kafka;

import org.jspecify.annotations.NullMarked;
