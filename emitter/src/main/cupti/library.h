/* Finds CUPTI at run time, so that one build serves any machine that has a release we can read. */
#pragma once

#include <cupti.h>

#define CUPTI_FUNCTIONS(F)                                                                         \
  F(cuptiGetVersion)                                                                               \
  F(cuptiGetResultString)                                                                          \
  F(cuptiSubscribe)                                                                                \
  F(cuptiUnsubscribe)                                                                              \
  F(cuptiGetCallbackName)                                                                          \
  F(cuptiEnableCallback)                                                                           \
  F(cuptiActivityRegisterTimestampCallback)                                                        \
  F(cuptiActivityRegisterCallbacks)                                                                \
  F(cuptiActivityFlushPeriod)                                                                      \
  F(cuptiActivityEnable)                                                                           \
  F(cuptiActivityDisable)                                                                          \
  F(cuptiActivityFlushAll)                                                                         \
  F(cuptiActivityGetNextRecord)                                                                    \
  F(cuptiActivityGetNumDroppedRecords)

#define DECLARE_FUNCTION(name) __typeof__(name) *name;
extern struct cupti { CUPTI_FUNCTIONS(DECLARE_FUNCTION) } cupti;

/* Fills in `cupti` and counts the process's GPUs. Returns NULL, or why it cannot. */
const char *library_load(int *devices);

/* Formats a reason, which lasts until the next. */
__attribute__((format(printf, 1, 2))) const char *reason(const char *format, ...);
